import pLimit from 'p-limit';
import { BlobRef } from '../../contract/plan';
import { orDamage, SlipwayError, unlessDamaged } from '../../contract/errors';
import { groupBy } from '../../core/group-by';
import { isActive } from '../../core/runs/state';
import { keys } from '../../core/store/layout';
import { StoredRun } from '../runs/stored-run';
import { DAY_MS, type IEntry } from '../stores/store';
import type { ITarget } from '../targets/target';
import type { Document, References } from './references';

const RUNS_AT_ONCE = 8;
const OF_RUN = /^v1\/(?:runs|journals|checkpoints|usage|tensorboards)\/([^/]+)\//;
const NAMES_BLOBS = /^v1\/runs\/[^/]+\/(run|steps\/.*\/(order|result|arrival))\.json$/;

/** Why something stays, the strongest reason first. */
export const HOLDS = ['pinned', 'needed', 'kept', 'removable'] as const;
export type Hold = (typeof HOLDS)[number];

export interface IHeldRun {
  id: string;
  hold: Hold;
  entries: IEntry[];
  /** The hashes of the blobs that it needs. */
  blobs: string[];
  plan: string | undefined;
  /** Set where its records cannot be read, so that what it needs is unknown. */
  damage: string | null;
}

/** Every run in the store, also other targets'. With `days`, this target's older ones may go. */
export async function heldRuns(
  target: ITarget,
  references: References,
  all: IEntry[],
  { pinned, days }: { pinned: Set<string>; days?: number }
): Promise<IHeldRun[]> {
  const byRun = groupBy(all, ({ key }) => OF_RUN.exec(key)?.[1]);
  byRun.delete(undefined);
  const runs = await pLimit(RUNS_AT_ONCE).map(byRun, async ([name, entries]) => {
    const id = name!;
    const reading = await orDamage(readRun(references, id, entries));
    const isDamaged = reading instanceof SlipwayError;
    const ageMs = entries.reduce((least, entry) => Math.min(least, entry.ageMs), Infinity);
    const run = days && !isDamaged ? await unlessDamaged(standingOf(target, id)) : null;
    // An interrupted deletion leaves records without a run.
    const isRest = !entries.some(({ key }) => key === keys.run(id));
    const mayGo = isRest || (run?.isOwn && ageMs >= days! * DAY_MS);
    const isNeeded = run?.isActive || ageMs < DAY_MS;
    const hold: Hold = pinned.has(id)
      ? 'pinned'
      : isNeeded
        ? 'needed'
        : mayGo
          ? 'removable'
          : 'kept';
    const read = isDamaged ? { blobs: [], plan: undefined, producers: [] } : reading;
    return { id, hold, entries, ...read, run, damage: isDamaged ? reading.message : null };
  });

  const byId = new Map(runs.map(run => [run.id, run]));
  const sharing = (stepKeys: string[]) =>
    runs.filter(({ run }) => run?.stepKeys.some(key => stepKeys.includes(key)));
  for (const hold of HOLDS.slice(0, -1)) {
    const holding = new Set(runs.filter(run => run.hold === hold));
    for (const { producers, run } of holding) {
      // An active run may yet take over another's steps or checkpoints.
      const wanted = run?.isActive
        ? [run.resumes, ...(run.reuse ? sharing(run.stepKeys).map(({ id }) => id) : [])]
        : [];
      for (const other of [...producers, ...wanted].flatMap(id => byId.get(id ?? '') ?? [])) {
        if (HOLDS.indexOf(other.hold) > HOLDS.indexOf(hold)) {
          holding.add(Object.assign(other, { hold }));
        }
      }
    }
  }
  return runs;
}

async function readRun(references: References, id: string, entries: IEntry[]) {
  const named = entries.filter(({ key }) => NAMES_BLOBS.test(key));
  const records = await pLimit(RUNS_AT_ONCE).map(named, async ({ key }) => {
    const document: Document = (await references.read(key)) ?? {};
    return { key, document, blobs: await references.of(document) };
  });
  const own = records.find(({ key }) => key === keys.run(id))?.document;
  return {
    blobs: [...new Set(records.flatMap(({ blobs }) => blobs))],
    plan: BlobRef.safeParse(own?.plan).data?.sha256,
    producers: records.flatMap(({ document: { reusedFrom } }) =>
      typeof reusedFrom === 'string' ? reusedFrom : []
    )
  };
}

async function standingOf(target: ITarget, id: string) {
  const run = await StoredRun.open(target, id);
  if (!run) {
    return null;
  }
  const { staged, resumes, reuse } = run.record;
  const { state, started } = (await run.status()).summary;
  // Someone may yet create the job that was printed for it.
  const isAwaited = staged && started === null;
  const stepKeys = run.plan.steps.flatMap(({ key }) => key ?? []);
  return { isOwn: run.isOwn, isActive: isActive(state) || isAwaited, resumes, reuse, stepKeys };
}
