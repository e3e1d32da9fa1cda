import type { CodeCell, Item, ItemRun } from '../../contract/artifacts';
import { SlipwayError } from '../../contract/errors';
import { Bundle, type StoredFile } from '../../contract/plan';
import type { StepState } from '../../contract/runs';
import type { StepInput } from '../../contract/step-io';
import { notebookName } from '../../core/format';
import { ids } from '../../core/lineage/ids';
import { item } from '../../core/lineage/items';
import { attemptState, type IAttemptRecords } from '../../core/runs/attempt';
import { currentAttempt, isActive, type IStepRecords } from '../../core/runs/state';
import type { IAttempt } from '../../core/store/layout';
import { memoize } from '../io/memo';
import type { IStepsApart } from '../runs/record-reader';
import { type Passed, readInputs } from '../runs/step-io';
import type { StoredRun } from '../runs/stored-run';
import { readBlobJson } from '../stores/blobs';
import { Made } from './made';

export interface IInput extends StepInput {
  /** The attempt of this run that made it. */
  maker: IAttemptRecords | null;
  /** Its position among that one's artifacts, if it was kept. */
  kept: number | null;
  /** Set for a file that came with the run. */
  bundled: StoredFile | null;
}

/** One of Slipway's runs as items, from its records alone: its target is not asked. */
export class RecordedRun {
  readonly about: ItemRun;
  private readonly steps: IStepRecords[];
  private readonly made = new Map<IAttemptRecords, Made>();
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
  *items(): Generator<Item> {
    const { plan, record } = this.stored;
    for (const [position, step] of [...this.apart.steps.entries()].reverse()) {
      if (step instanceof SlipwayError) {
        const { id, name } = plan.steps[position];
        const key = ids.execution({ run: record.id, step: id, attempt: 1 });
        const whose = { run: this.about, step: name, time: record.time };
        yield item({ id: key, kind: 'execution', name, ...whose, problem: step.message });
      } else if (step.attempts.length) {
        yield this.execution(currentAttempt(step)!);
        yield* this.artifacts(currentAttempt(step)!);
      }
    }
    yield* [this.notebook() ?? []].flat();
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

  artifacts(records: IAttemptRecords): Made {
    if (!this.made.has(records)) {
      const { outcome, time = null } = records.result ?? {};
      const state = outcome === 'succeeded' ? null : this.stateOf(records);
      this.made.set(
        records,
        new Made(this.stored.store, records, { ...this.whose(records), time, state })
      );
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
    const complete = (input: StepInput): IInput => {
      const maker = (input.from !== null && makers.get(input.from)) || null;
      const kept = maker && this.artifacts(maker).positionOf(input.kind, input.name);
      return {
        ...input,
        maker,
        kept: kept ?? null,
        bundled: (isGiven(input) && bundled!.get(input.name)) || null
      };
    };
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
