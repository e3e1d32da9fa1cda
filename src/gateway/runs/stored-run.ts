import type * as z from 'zod';
import { SlipwayError } from '../../contract/errors';
import { Notebook } from '../../contract/notebook';
import { Plan, type Step } from '../../contract/plan';
import {
  EndRecord,
  LaunchRecord,
  type Place,
  ResultRecord,
  RunRecord,
  StartRecord
} from '../../contract/records';
import type { Artifact, RunSummary } from '../../contract/runs';
import { type IObservation, type IRunRecords, isActive, summarise } from '../../core/runs/state';
import { artifactId, type IAttempt, keys } from '../../core/store/layout';
import { blobUri, readBlobJson } from '../stores/blobs';
import { type IStore, readRecord, writeRecord } from '../stores/store';
import type { ITarget } from '../targets/target';

export interface IRunStatus {
  summary: RunSummary;
  records: IRunRecords;
  observed: IObservation | null;
}

export function firstAttempt(run: string, step: Step): IAttempt {
  return { run, step: step.id, attempt: 1 };
}

function isAt(run: RunRecord, place: Place): boolean {
  return run.place.kind === 'cluster' && place.kind === 'cluster'
    ? run.place.namespace === place.namespace
    : run.place.kind === place.kind;
}

/** One run, as its records in the store and its target describe it. */
export class StoredRun {
  readonly step: Step;
  readonly attempt: IAttempt;
  /** Records are written once, so each is read once. */
  private readonly known = new Map<string, unknown>();

  constructor(
    readonly target: ITarget,
    readonly store: IStore,
    readonly record: RunRecord,
    readonly plan: Plan,
    /** False for a run of another target that shares the store. It can only be read. */
    readonly isOwn: boolean
  ) {
    this.step = plan.steps[0];
    this.attempt = firstAttempt(record.id, this.step);
  }

  static async open(target: ITarget, id: string): Promise<StoredRun | null> {
    const store = await target.store();
    const record = await readRecord(store, keys.run(id), RunRecord);
    if (!record) {
      return null;
    }
    const [plan, place] = await Promise.all([
      readBlobJson(store, record.plan, Plan),
      target.place()
    ]);
    return new StoredRun(target, store, record, plan, isAt(record, place));
  }

  async records(): Promise<IRunRecords> {
    const { attempt, store } = this;
    const present = await store.list(keys.runFolder(attempt.run));
    if (!present.includes(keys.run(attempt.run))) {
      throw new SlipwayError('not-found', `The run ${attempt.run} was deleted.`);
    }
    const read = async <S extends z.ZodType>(key: string, schema: S) => {
      if (present.includes(key) && !this.known.get(key)) {
        this.known.set(key, await readRecord(store, key, schema));
      }
      return (this.known.get(key) ?? null) as z.output<S> | null;
    };
    const [launch, start, result, end] = await Promise.all([
      read(keys.launch(attempt), LaunchRecord),
      read(keys.start(attempt), StartRecord),
      read(keys.result(attempt), ResultRecord),
      read(keys.end(attempt), EndRecord)
    ]);
    return {
      run: this.record,
      cancelled: present.includes(keys.cancel(attempt.run)),
      launch,
      start,
      result,
      end
    };
  }

  /** Changes nothing. */
  async status(): Promise<IRunStatus> {
    let records = await this.records();
    const isOpen = this.isOwn && !records.result && !records.end;
    const observed = isOpen ? await this.target.observe(this.attempt, records) : null;
    if (observed?.phase === 'ended') {
      // It may have finished between the two looks. A launch in between must not count, though.
      const { result, end, cancelled, start } = await this.records();
      records = { ...records, result, end, cancelled, start: result ? start : records.start };
    }
    return { summary: summarise(records, observed, Date.now()), records, observed };
  }

  /** Like `status`, and once the run is over, store what its target will soon forget. */
  async settle(): Promise<IRunStatus> {
    const status = await this.status();
    const { records, summary } = status;
    const wasStarted = records.launch || records.start || records.cancelled;
    const givesUp = status.observed?.hopeless;
    if (!this.isOwn || (isActive(summary.state) && !givesUp) || records.end || !wasStarted) {
      return status;
    }
    const { target, attempt } = this;
    const { result } = records;
    const [events, lastOutput, observed] = await Promise.all([
      target.events(attempt),
      result ? '' : target.lastOutput(attempt),
      result?.outcome === 'stopped' ? target.observe(attempt, records) : status.observed
    ]);
    const reason = (result ? observed?.eviction : observed?.reason) ?? null;
    await writeRecord(this.store, keys.end(attempt), { reason, lastOutput, events });
    if (givesUp) {
      await target.stop(attempt, records);
    }
    return this.status();
  }

  /** Returns at once; the runner then stores its files and ends. */
  async cancel(): Promise<IRunStatus> {
    this.requireOwn();
    const status = await this.status();
    if (!isActive(status.summary.state)) {
      return status;
    }
    if (status.observed?.phase === 'unknown') {
      throw new SlipwayError(
        'conflict',
        `${status.observed.reason} Cancel it there, or delete it.`
      );
    }
    await writeRecord(this.store, keys.cancel(this.record.id), {});
    await this.target.stop(this.attempt, await this.records());
    return this.settle();
  }

  private requireOwn(): void {
    const { id, place } = this.record;
    if (!this.isOwn) {
      const options = place.kind === 'cluster' ? `cluster --namespace ${place.namespace}` : 'local';
      throw new SlipwayError(
        'invalid',
        `The run ${id} belongs to another target; use --target ${options}.`
      );
    }
  }

  notebook(): Promise<Notebook> {
    return readBlobJson(this.store, this.plan.notebook, Notebook);
  }

  artifacts({ result }: IRunRecords): Artifact[] {
    return (result?.files ?? []).map((file, position) => ({
      id: artifactId(this.attempt, position),
      name: file.name,
      step: this.step.name,
      uri: blobUri(this.store, file),
      size: file.size,
      sha256: file.sha256
    }));
  }
}
