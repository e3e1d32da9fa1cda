import pLimit from 'p-limit';
import { SlipwayError } from '../../contract/errors';
import type { Output } from '../../contract/operations';
import { groupBy } from '../../core/group-by';
import { parseId } from '../../core/lineage/ids';
import { hashIn, keys, parseCopyIndexEntry } from '../../core/store/layout';
import { runsBehindPins } from '../artifacts/pins';
import type { Library } from '../lineage/library';
import { deleteRun } from '../runs/catalogue';
import { announcingDeletion } from '../runs/deletions';
import { announcingSweep, voidReceipts } from '../stores/receipts';
import { DAY_MS, type IStore } from '../stores/store';
import type { ITarget } from '../targets/target';
import { type ISurvey, recentHashes, survey } from './survey';

/** Few enough that the last look at their ages is still fresh when they go. */
const AT_ONCE = 32;
const RUNS_AT_ONCE = 4;

/** Delete the runs that may go, and then every blob that nothing needs. */
export async function clean(
  target: ITarget,
  openLibrary: () => Library,
  days: number | undefined,
  onDeleted: (run: string) => void
): Promise<Output<'clean'>> {
  return announcingSweep(await target.store(), () => sweep(target, openLibrary, days, onDeleted));
}

async function sweep(
  target: ITarget,
  openLibrary: () => Library,
  days: number | undefined,
  onDeleted: (run: string) => void
): Promise<Output<'clean'>> {
  const first = await survey(target, openLibrary(), days);
  const doomed = first.runs.filter(({ hold }) => hold === 'removable');
  const freed = { bytes: 0, runs: 0, notes: [] as string[] };
  const store = await target.store();
  const ids = doomed.map(({ id }) => id);
  await announcingDeletion(store, ids, async () => {
    const pinned = ids.length ? await runsBehindPins(openLibrary()) : new Map();
    await pLimit(RUNS_AT_ONCE).map(
      doomed.filter(({ id }) => !pinned.has(id)),
      async ({ id, entries }) => {
        try {
          await deleteRun(target, id);
        } catch (error) {
          if (!(error instanceof SlipwayError)) {
            throw error;
          }
          freed.notes.push(error.message);
          return;
        }
        onDeleted(id);
        freed.runs += 1;
        freed.bytes += entries.reduce((sum, { size }) => sum + size, 0);
      }
    );
  });
  // A run that could not be deleted, or that began meanwhile, must hold what it needs.
  const last = doomed.length ? await survey(target, openLibrary()) : first;
  freed.bytes += await removeBlobs(store, last);
  freed.bytes += last.unserved.reduce((sum, { size }) => sum + size, 0);
  const others = [...outdatedKeys(last), ...last.unserved.map(({ key }) => key)];
  await pLimit(AT_ONCE).map(others, key => store.remove(key));
  return { ...freed, notes: [...new Set([...freed.notes, ...last.space.notes])] };
}

/** A blob may have been reused since the survey, so each is looked at again just before it goes. */
async function removeBlobs(store: IStore, { entries, unneeded }: ISurvey): Promise<number> {
  const oldMarks = entries.filter(
    ({ key, ageMs }) => key.startsWith(keys.touchedBlobs) && ageMs >= DAY_MS
  );
  const blobs = entries.filter(
    ({ key }) => key.startsWith(keys.blobs) && unneeded.has(hashIn(key)!)
  );
  if (blobs.length) {
    await voidReceipts(store);
  }
  let bytes = 0;
  for (const [shard, all] of groupBy([...blobs, ...oldMarks], ({ key }) =>
    hashIn(key)?.slice(0, 2)
  )) {
    for (let start = 0; shard && start < all.length; start += AT_ONCE) {
      const now = [keys.blobs, keys.touchedBlobs].map(top => store.entries(`${top}${shard}/`));
      const recent = recentHashes((await Promise.all(now)).flat());
      const doomed = all
        .slice(start, start + AT_ONCE)
        .filter(({ key }) => !recent.has(hashIn(key)!));
      await Promise.all(doomed.map(({ key }) => store.remove(key)));
      bytes += doomed.reduce((sum, { size }) => sum + size, 0);
    }
  }
  return bytes;
}

function outdatedKeys({ entries, runs }: ISurvey): string[] {
  const present = new Set(runs.map(({ id }) => id));
  const isOfDeletedRun = (key: string) => {
    const parsed = parseId(parseCopyIndexEntry(key)?.artifact ?? '');
    return parsed && 'run' in parsed && !present.has(parsed.run);
  };
  return entries
    .filter(({ ageMs }) => ageMs >= DAY_MS)
    .map(({ key }) => key)
    .filter(
      key =>
        key.startsWith(keys.deletedRuns) || (key.startsWith(keys.copies) && isOfDeletedRun(key))
    );
}
