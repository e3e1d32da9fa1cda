import { SlipwayError, unlessDamaged } from '../../contract/errors';
import { PipelineIndexEntry, RunId } from '../../contract/records';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { type IAttempt, keys, parseAttemptEntry } from '../../core/store/layout';
import { memoize, memoizeEach } from '../io/memo';
import { StoredRun } from '../runs/stored-run';
import { readRecord } from '../stores/store';
import type { ITarget } from '../targets/target';
import { RecordedRun } from './recorded-run';

const MOST_KEPT = 500;

/** An attempt, with the run that it is of. */
export interface IWork {
  run: RecordedRun;
  records: IAttemptRecords;
}

/** Records are written once, so a run that was read before costs only a listing. */
const opened = new WeakMap<ITarget, Map<string, StoredRun>>();

/** The runs in one target's store, each read once for a request. */
export class RecordedStore {
  constructor(readonly target: ITarget) {}

  readonly store = memoize(() => this.target.store());

  /** Null if there is none. Fails for one whose own record or plan is damaged. */
  readonly run = memoizeEach(async (id: string): Promise<RecordedRun | null> => {
    const known = opened.get(this.target) ?? new Map<string, StoredRun>();
    opened.set(this.target, known);
    const key = `${(await this.store()).uri} ${id}`;
    const stored =
      known.get(key) ?? (RunId.safeParse(id).success && (await StoredRun.open(this.target, id)));
    known.delete(key);
    const apart =
      stored &&
      (await stored.stepsApart().catch((error: unknown) => {
        const isDeleted = error instanceof SlipwayError && error.code === 'not-found';
        return isDeleted ? null : Promise.reject(error);
      }));
    if (!stored || !apart) {
      return null;
    }
    if (known.set(key, stored).size > MOST_KEPT) {
      known.delete(known.keys().next().value!);
    }
    return new RecordedRun(stored, apart);
  });

  /** By its id in Kubeflow Pipelines. */
  async runOnPipelines(pipelineRun: string): Promise<RecordedRun | null> {
    const key = keys.pipelineIndexEntry(pipelineRun);
    const entry = await readRecord(await this.store(), key, PipelineIndexEntry);
    return entry && this.run(entry.run);
  }

  /** Null where it is gone or damaged: an index key whose record is missing means nothing. */
  work(attempt: IAttempt): Promise<IWork | null> {
    const read = async () => {
      const run = await this.run(attempt.run);
      const records = run?.attempt(attempt);
      return run && records ? { run, records } : null;
    };
    return unlessDamaged(read());
  }

  /** The attempts that have results, among those which these index keys name. */
  async indexed(entries: { key: string }[]): Promise<IWork[]> {
    const attempts = entries.flatMap(({ key }) => parseAttemptEntry(key) ?? []);
    const found = await Promise.all(attempts.map(attempt => this.work(attempt)));
    return found.flatMap(work => (work?.records.result ? work : []));
  }

  /** The attempt that did a reused one's work. Null if it was not reused, or that run is gone. */
  async producerOf({ result, step }: IAttemptRecords): Promise<IWork | null> {
    const read = async () => {
      const run = result?.reusedFrom ? await this.run(result.reusedFrom) : null;
      const records = run?.attemptsAt(step.id).findLast(other => isSameWork(other, result));
      return run && records ? { run, records } : null;
    };
    return unlessDamaged(read());
  }

  /** The newest attempts that took this one's result over. */
  async reusersOf(
    records: IAttemptRecords,
    most: number
  ): Promise<{ found: IWork[]; more: boolean }> {
    const { step, result, attempt } = records;
    if (!step.key || result?.outcome !== 'succeeded' || result.reusedFrom) {
      return { found: [], more: false };
    }
    const own = keys.reuseIndexEntry(step.key, attempt, result.time);
    const entries = await (
      await this.store()
    ).entries(keys.reuseIndex(step.key), { limit: most + 1 });
    const later = entries.filter(({ key }) => key < own);
    const found = (await this.indexed(later.slice(0, most))).filter(
      other => other.records.result!.reusedFrom === attempt.run && isSameWork(other.records, result)
    );
    return { found, more: later.length > most };
  }
}

function isSameWork({ result: one }: IAttemptRecords, other: IAttemptRecords['result']): boolean {
  return one?.journal.sha256 === other?.journal.sha256;
}
