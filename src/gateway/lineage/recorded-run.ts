import type { CodeCell, Item, ItemRun } from '../../contract/artifacts';
import { SlipwayError } from '../../contract/errors';
import { type BlobRef, Bundle, type StoredFile } from '../../contract/plan';
import type { StepState } from '../../contract/runs';
import type { StepInput } from '../../contract/step-io';
import { notebookName } from '../../core/format';
import { ids } from '../../core/lineage/ids';
import { item, kindOfFile, kindOfVariable } from '../../core/lineage/items';
import { attemptState, type IAttemptRecords } from '../../core/runs/attempt';
import { currentAttempt, isActive, type IStepRecords } from '../../core/runs/state';
import { artifactId, type IAttempt } from '../../core/store/layout';
import { memoize } from '../io/memo';
import type { IStepsApart } from '../runs/record-reader';
import { type Passed, readInputs } from '../runs/step-io';
import type { StoredRun } from '../runs/stored-run';
import { blobUri, readBlobJson } from '../stores/blobs';

export interface IInput extends StepInput {
  /** The attempt of this run that made it. */
  maker: IAttemptRecords | null;
  /** Set for a file that came with the run. */
  bundled: StoredFile | null;
}

/** One of Slipway's runs as items, from its records alone: its target is not asked. */
export class RecordedRun {
  readonly about: ItemRun;
  private readonly steps: IStepRecords[];
  private readonly made = new Map<IAttemptRecords, Item[]>();
  private readonly named = new Map<IAttemptRecords, Map<string, Item>>();
  private readonly read = new Map<IAttemptRecords, ReturnType<RecordedRun['readInputs']>>();

  constructor(
    readonly stored: StoredRun,
    readonly apart: IStepsApart
  ) {
    const { id, source, place, time: created, parameters } = stored.record;
    this.about = {
      id,
      name: notebookName(source),
      isForeign: false,
      source,
      place,
      created,
      parameters
    };
    this.steps = apart.steps.flatMap(step => (step instanceof SlipwayError ? [] : step));
  }

  /** Those that stand for their steps, in the notebook's order. */
  get attempts(): IAttemptRecords[] {
    return this.steps.flatMap(step => currentAttempt(step) ?? []);
  }

  /** Later steps first, since what they make is what a run is for. */
  items(): Item[] {
    const { plan, record } = this.stored;
    const bySteps = this.apart.steps.map((step, position) => {
      if (step instanceof SlipwayError) {
        const { id, name } = plan.steps[position];
        const key = ids.execution({ run: record.id, step: id, attempt: 1 });
        const whose = { run: this.about, step: name, time: record.time };
        return [item({ id: key, kind: 'execution', name, ...whose, problem: step.message })];
      }
      const attempt = currentAttempt(step);
      return attempt ? [this.execution(attempt), ...byWorth(this.artifacts(attempt))] : [];
    });
    return [...bySteps.reverse().flat(), ...[this.notebook() ?? []].flat()];
  }

  /** Fails for a step whose records are damaged. */
  attemptsAt(step: string): IAttemptRecords[] {
    const found = this.apart.steps[this.stored.plan.steps.findIndex(({ id }) => id === step)];
    if (found instanceof SlipwayError) {
      throw found;
    }
    return found?.attempts ?? [];
  }

  attempt({ step, attempt }: IAttempt): IAttemptRecords | undefined {
    return this.attemptsAt(step)[attempt - 1];
  }

  execution(records: IAttemptRecords): Item {
    const { attempt, step, run, start, result } = records;
    return item({
      id: ids.execution(attempt),
      kind: 'execution',
      name: step.name,
      ...this.whose(records),
      time: start?.time ?? result?.time ?? run.time,
      state: this.stateOf(records),
      metrics: result?.metrics ?? {}
    });
  }

  /** Its files, then its variables, each at the position that its id names; then its metrics. */
  artifacts(records: IAttemptRecords): Item[] {
    if (!this.made.has(records)) {
      const { attempt, step, result } = records;
      const { files = [], outputs = [], metrics = {} } = result ?? {};
      const state = result?.outcome === 'succeeded' ? null : this.stateOf(records);
      const whose = { ...this.whose(records), time: result?.time ?? null, state };
      const stored = [...files.map(file => ({ ...file, type: null })), ...outputs].map(
        ({ name, type, size, sha256 }, position) =>
          item({
            id: artifactId(attempt, position),
            kind: type ? kindOfVariable(name, type, step.outputs[name] === true) : kindOfFile(name),
            name,
            ...whose,
            type,
            ...this.blob({ size, sha256 })
          })
      );
      const numbers = { id: ids.metrics(attempt), kind: 'metrics', name: 'metrics' } as const;
      const scores = Object.keys(metrics).length ? [item({ ...numbers, ...whose, metrics })] : [];
      this.made.set(records, [...stored, ...scores]);
    }
    return this.made.get(records)!;
  }

  /** Null until a step has ended. */
  notebook(): Item | null {
    const { id } = this.about;
    const time = this.attempts.reduce((last, { result }) => Math.max(last, result?.time ?? 0), 0);
    const named = { id: ids.notebook(id), kind: 'notebook', name: `${id}.ipynb` } as const;
    return time ? item({ ...named, run: this.about, time }) : null;
  }

  inputs(records: IAttemptRecords): ReturnType<RecordedRun['readInputs']> {
    this.read.set(records, this.read.get(records) ?? this.readInputs(records));
    return this.read.get(records)!;
  }

  /** The artifact that an input is, where its maker kept it. */
  kept({ maker, kind, name }: IInput): Item | undefined {
    if (maker && !this.named.has(maker)) {
      const stored = this.artifacts(maker).filter(({ sha256 }) => sha256 !== null);
      this.named.set(
        maker,
        new Map(stored.map(one => [`${one.type ? 'variable' : 'file'} ${one.name}`, one]))
      );
    }
    return this.named.get(maker!)?.get(`${kind} ${name}`);
  }

  readonly bundled = memoize(async () => {
    const { files } = await readBlobJson(this.stored.store, this.stored.plan.bundle, Bundle);
    return new Map(files.map(file => [file.name, file]));
  });

  /** All that runs, in the notebook's order. */
  async cells(): Promise<CodeCell[]> {
    const { steps, sharing } = this.stored.plan;
    const { cells } = await this.stored.notebook();
    const owners = new Map<number, string | null>([
      ...steps.flatMap(step => step.cells.map(index => [index, step.name] as const)),
      ...(sharing?.prelude ?? []).map(index => [index, null] as const)
    ]);
    return cells.flatMap(({ id, source }, index) =>
      owners.has(index) ? { index, id, source, step: owners.get(index)! } : []
    );
  }

  blob(blob: BlobRef): Pick<Item, 'uri' | 'size' | 'sha256'> {
    return { uri: blobUri(this.stored.store, blob), size: blob.size, sha256: blob.sha256 };
  }

  private async readInputs(
    records: IAttemptRecords
  ): Promise<{ inputs: IInput[]; own: Passed | null }> {
    const { inputs, own } = await readInputs(this.stored, records);
    const isGiven = ({ kind, from }: StepInput) => kind === 'file' && from === null;
    const bundled = inputs.some(isGiven) ? await this.bundled() : null;
    const makers = new Map(
      records.order?.inputs.map(({ step: name, handover }) => [
        name,
        this.steps
          .find(({ step }) => step.name === name)
          ?.attempts.findLast(({ result }) => result?.handover?.sha256 === handover.sha256)
      ])
    );
    const complete = (input: StepInput): IInput => ({
      ...input,
      maker: (input.from !== null && makers.get(input.from)) || null,
      bundled: (isGiven(input) && bundled!.get(input.name)) || null
    });
    return { inputs: inputs.map(complete), own };
  }

  private whose({ step, launch, result }: IAttemptRecords) {
    const [burst, reusedFrom] = [launch?.burst?.target ?? null, result?.reusedFrom ?? null];
    return { run: this.about, step: step.name, burst, reusedFrom };
  }

  private stateOf(records: IAttemptRecords): StepState {
    const { state } = attemptState(records, null, Date.now());
    if (records.result?.reusedFrom || !isActive(state)) {
      return records.result?.reusedFrom ? 'reused' : state;
    }
    const isJudged = this.steps.some(({ step, verdict }) => step === records.step && verdict);
    return records.cancelled ? 'cancelled' : isJudged || this.apart.hasEnded ? 'failed' : state;
  }
}

const WORTH: Item['kind'][] = ['model', 'metrics', 'dataset', 'value', 'notebook', 'file'];

function byWorth(artifacts: Item[]): Item[] {
  return WORTH.flatMap(kind => artifacts.filter(one => one.kind === kind));
}
