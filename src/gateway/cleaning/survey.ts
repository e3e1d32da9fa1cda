import pLimit from 'p-limit';
import type { Space } from '../../contract/artifacts';
import { orDamage, SlipwayError, unlessDamaged } from '../../contract/errors';
import { FORMAT_VERSION } from '../../contract/plan';
import { RunTemplate } from '../../contract/template';
import { hashIn, keys } from '../../core/store/layout';
import { runsBehindPins } from '../artifacts/pins';
import type { Library } from '../lineage/library';
import { Copies } from '../serving/copies';
import { DAY_MS, type IEntry } from '../stores/store';
import type { ClusterTarget } from '../targets/cluster/cluster';
import type { ITarget } from '../targets/target';
import { heldRuns, type Hold, HOLDS, type IHeldRun } from './held-runs';
import { type Document, References } from './references';

const AT_ONCE = 16;

export interface ISurvey {
  space: Space;
  entries: IEntry[];
  runs: IHeldRun[];
  /** The hashes of the blobs that nothing needs once the removable runs are gone. */
  unneeded: Set<string>;
  /** The files of models that are served no longer. */
  unserved: IEntry[];
}

/** Works out what holds each object of a store. It changes nothing. */
export async function survey(target: ITarget, library: Library, days?: number): Promise<ISurvey> {
  const store = await target.store();
  const references = new References(store);
  const entries = await store.entries(keys.all);
  const under = (prefix: string) => entries.filter(({ key }) => key.startsWith(prefix));
  const pins = under(keys.pins).map(({ key }) => key.slice(keys.pins.length));
  const pinned = new Set((await runsBehindPins(library, pins)).keys());
  const runs = await heldRuns(target, references, entries, { pinned, days });

  const holds = new Map<string, Hold>();
  const hold = (hashes: Iterable<string>, why: Hold) => {
    for (const sha256 of hashes) {
      const before = holds.get(sha256);
      holds.set(sha256, before && HOLDS.indexOf(before) < HOLDS.indexOf(why) ? before : why);
    }
  };
  runs.forEach(run => hold(run.blobs, run.hold));

  const blobs = under(keys.blobs).flatMap(({ key, size }) => {
    const sha256 = hashIn(key);
    return sha256 ? { sha256, size } : [];
  });
  const recent = recentHashes([...under(keys.blobs), ...under(keys.touchedBlobs)]);
  const isLoose = (sha256: string) =>
    !holds.has(sha256) || (holds.get(sha256) === 'removable' && recent.has(sha256));
  const loose = blobs.filter(({ sha256 }) => isLoose(sha256));
  const marks = new Set(
    [keys.scheduleIndex, keys.tuningIndex].flatMap(under).map(({ key }) => key)
  );
  const staying = runs.filter(run => run.hold !== 'removable');
  const faults = staying.flatMap(({ damage }) => damage ?? []);
  const follow = async (document: unknown) => {
    const found = await orDamage(references.of(document));
    return found instanceof SlipwayError ? (faults.push(found.message), []) : found;
  };
  await pLimit(AT_ONCE).map(loose, async ({ sha256, size }) => {
    const document = await references.recognise(sha256, size);
    const why = recent.has(sha256)
      ? 'needed'
      : document && holdOfTemplate(document, marks, staying);
    if (why) {
      hold([sha256, ...(await follow(document))], why);
    }
  });
  for (const { key } of under(keys.deletedRuns).filter(({ ageMs }) => ageMs < DAY_MS)) {
    hold(await follow(await unlessDamaged(references.read(key))), 'needed');
  }

  const shares = Object.fromEntries(HOLDS.map(why => [why, { bytes: 0, runs: 0 }])) as Pick<
    Space,
    Hold
  >;
  const unneeded = new Set<string>();
  for (const { sha256, size } of blobs) {
    const held = holds.get(sha256) ?? 'removable';
    const why = held === 'removable' && faults.length ? 'kept' : held;
    shares[why].bytes += size;
    if (why === 'removable') {
      unneeded.add(sha256);
    }
  }
  for (const run of runs) {
    shares[run.hold].runs += 1;
    shares[run.hold].bytes += total(run.entries);
  }
  const unserved =
    target.address.name === 'cluster'
      ? await (await Copies.of(target as ClusterTarget)).unused(entries)
      : [];
  shares.removable.bytes += total(unserved);
  shares.needed.bytes += total(entries) - HOLDS.reduce((sum, why) => sum + shares[why].bytes, 0);
  const notes = [...new Set(faults)].map(
    fault => `No file can be removed while it is unknown what a record needs. ${fault}`
  );
  return { space: { store: store.uri, ...shares, notes }, entries, runs, unneeded, unserved };
}

/** Of blobs that were written or reused within a day. */
export function recentHashes(entries: IEntry[]): Set<string> {
  return new Set(entries.flatMap(({ key, ageMs }) => (ageMs < DAY_MS && hashIn(key)) || []));
}

/** Nothing tells whether an exported pipeline is still in use, so its template stays for good. */
function holdOfTemplate(document: Document, marks: Set<string>, runs: IHeldRun[]): Hold | null {
  const { schedule, tuning, run, plan } = RunTemplate.safeParse(document).data ?? {};
  if (!plan) {
    return Number(document.version) > FORMAT_VERSION ? 'needed' : null;
  }
  const mark = tuning
    ? keys.tuningIndex + tuning.id
    : schedule && keys.scheduleIndexEntry(schedule);
  if (mark ? marks.has(mark) : !run) {
    return 'needed';
  }
  return runs.find(one => one.id === run || one.plan === plan.sha256)?.hold ?? null;
}

function total(entries: IEntry[]): number {
  return entries.reduce((sum, { size }) => sum + size, 0);
}
