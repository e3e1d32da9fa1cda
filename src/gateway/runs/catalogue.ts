import pLimit from 'p-limit';
import { isDamage, SlipwayError, unlessDamaged } from '../../contract/errors';
import type { RunSummary } from '../../contract/runs';
import {
  isActive,
  type IRunRecords,
  type IStepRecords,
  matchesSearch
} from '../../core/runs/state';
import { indexKeysOf, keys, parseRunIndexEntry } from '../../core/store/layout';
import { holders, parcelsOf, releaseSecrets } from '../secrets/holding';
import { DAY_MS, writeRecord } from '../stores/store';
import type { ITarget } from '../targets/target';
import { allAttempts, StoredRun } from './stored-run';

const BATCH = 32;
const REMOVALS_AT_ONCE = 8;

export interface IIndexEntry {
  id: string;
  time: number;
}

/** A target's runs, newest first. */
export async function readIndex(target: ITarget): Promise<IIndexEntry[]> {
  const found = await (await target.store()).list(keys.runIndex);
  return found.flatMap(key => parseRunIndexEntry(key) ?? []);
}

/** Null for a run that is gone or another target's. A damaged one spoils only its own row. */
export async function summaryOf(
  target: ITarget,
  { id, time }: IIndexEntry,
  read: (run: StoredRun) => Promise<{ summary: RunSummary }> = run => run.status()
): Promise<RunSummary | null> {
  try {
    const run = await StoredRun.open(target, id);
    return run?.isOwn ? (await read(run)).summary : null;
  } catch (error) {
    if (!isDamage(error)) {
      throw error;
    }
    if (!(await (await target.store()).exists(keys.run(id)))) {
      return null;
    }
    const unknown = { source: '', parameters: {}, started: null, finished: null, steps: [] };
    return {
      id,
      name: id,
      state: 'failed',
      reason: error.message,
      place: await target.place(),
      created: time,
      ...unknown
    };
  }
}

/** Reads only as many runs as it takes to fill the page. */
export async function findRuns(
  entries: IIndexEntry[],
  summarise: (entry: IIndexEntry) => Promise<RunSummary | null>,
  search = '',
  limit = Infinity
): Promise<RunSummary[]> {
  const found: RunSummary[] = [];
  for (let start = 0; start < entries.length && found.length < limit; start += BATCH) {
    const batch = await Promise.all(entries.slice(start, start + BATCH).map(summarise));
    found.push(...batch.flatMap(run => (run && matchesSearch(run, search) ? run : [])));
  }
  return found.slice(0, limit);
}

/** Remove a run's records, log, checkpoints, usage and cluster objects. Blobs stay until cleaning: other runs may share them. */
export async function deleteRun(target: ITarget, id: string): Promise<void> {
  const store = await target.store();
  const readable = async () => {
    const run = await StoredRun.open(target, id);
    return run && { run, ...(await run.status()) };
  };
  const found = await unlessDamaged(readable());
  if (found) {
    const { run, summary, outOfSight, records } = found;
    if (isActive(summary.state) && !outOfSight) {
      throw new SlipwayError(
        'conflict',
        `The run ${id} is still ${summary.state}; cancel it first.`
      );
    }
    await spareReused(run, records);
    if (records.pipeline?.id && !run.record.isPart) {
      await target.engine?.remove(records.pipeline.id);
      await store.remove(keys.pipelineIndexEntry(records.pipeline.id));
    }
    await Promise.all(records.steps.map(step => removeStep(run, step)));
  }
  if (!found || parcelsOf(found.run.plan).length) {
    await releaseSecrets(target, holders.run(id));
  }
  await store.remove(keys.journals(id));
  await store.remove(keys.checkpoints(id));
  await store.remove(keys.usage(id));
  await store.remove(keys.tensorboard(id));
  await store.remove(keys.runFolder(id));
  for (const entry of (await readIndex(target)).filter(candidate => candidate.id === id)) {
    await store.remove(keys.runIndexEntry(id, entry.time));
  }
}

/** The blobs of a reused result may be old, and nothing else says that they were just used. */
async function spareReused({ store, record }: StoredRun, records: IRunRecords): Promise<void> {
  const reused = allAttempts(records).flatMap(({ result }) => (result?.reusedFrom ? result : []));
  const entries = reused.length ? await store.entries(keys.runFolder(record.id)) : [];
  if (entries.some(({ ageMs }) => ageMs < DAY_MS)) {
    await writeRecord(store, keys.deleted(record.id), { reused });
  }
}

async function removeStep(run: StoredRun, { step, attempts }: IStepRecords) {
  const { store } = run;
  for (const { attempt, result } of attempts) {
    await (await run.performer(step)).remove(attempt, step);
    const entries = result ? indexKeysOf(attempt, step, result) : [];
    await pLimit(REMOVALS_AT_ONCE).map(entries, key => store.remove(key));
  }
}
