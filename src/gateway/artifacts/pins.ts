import pLimit from 'p-limit';
import { SlipwayError, unlessDamaged } from '../../contract/errors';
import { parseId } from '../../core/lineage/ids';
import { type IReach, WIDEST } from '../../core/lineage/walk';
import { keys } from '../../core/store/layout';
import type { Library } from '../lineage/library';
import { runsBeingDeleted } from '../runs/deletions';
import { type IStore, writeRecord } from '../stores/store';

const AT_ONCE = 8;
const ALL_UPSTREAM: IReach = { ...WIDEST, directions: ['upstream'] };

export async function pin(library: Library, id: string): Promise<void> {
  const { item, home } = await library.find(id);
  if (!item.run || item.kind === 'execution') {
    throw new SlipwayError(
      'invalid',
      `${item.name} is nothing that a run made; pin an artifact that came of it, which keeps this too.`
    );
  }
  const store = await home();
  const isNew = await writeRecord(store, keys.pin(item.id), {});
  const lost = isNew && (await runLostTo(library, store, item.id));
  if (lost) {
    await store.remove(keys.pin(item.id));
    throw new SlipwayError(
      'conflict',
      `The run ${lost}, which ${item.name} came from, is being deleted; run it again, and pin what that makes.`
    );
  }
}

/** A run behind the artifact whose deletion may not have seen the pin. */
async function runLostTo(library: Library, store: IStore, id: string): Promise<string | undefined> {
  const going = await runsBeingDeleted(store);
  const parsed = parseId(id);
  if (parsed && 'run' in parsed && !(await store.exists(keys.run(parsed.run)))) {
    return parsed.run;
  }
  const behind = going.length ? await runsBehind(library, id) : [];
  return behind.find(run => going.includes(run));
}

async function runsBehind(library: Library, id: string): Promise<string[]> {
  const parsed = parseId(id);
  const { nodes = [] } = (await unlessDamaged(library.lineage(id, ALL_UPSTREAM))) ?? {};
  const behind = nodes.flatMap(({ run }) => run?.id ?? []);
  return [...(parsed && 'run' in parsed ? [parsed.run] : []), ...behind];
}

/** Its artifact need not exist any more. */
export async function unpin(library: Library, id: string): Promise<void> {
  await library.inEachStore(async recorded => [
    await (await recorded.store()).remove(keys.pin(id))
  ]);
  const [problem] = library.problems;
  if (problem) {
    throw new SlipwayError(problem.code, problem.message);
  }
}

/** The runs that pinned artifacts came from, each with the id of one such artifact. `also` adds pins. */
export async function runsBehindPins(
  library: Library,
  also: string[] = []
): Promise<Map<string, string>> {
  const found = await pLimit(AT_ONCE).map(new Set([...also, ...(await library.pins())]), async id =>
    (await runsBehind(library, id)).map(run => [run, id] as const)
  );
  return new Map(found.flat());
}

export async function requireUnpinned(library: Library, run: string): Promise<void> {
  const pinned = (await runsBehindPins(library)).get(run);
  if (pinned) {
    const { item } = (await unlessDamaged(library.lookUp(pinned))) ?? {};
    const name = item ? `${item.name} of ${item.run!.id}` : pinned;
    throw new SlipwayError(
      'conflict',
      `The pinned artifact ${name} came from the run ${run}; unpin it under Artifacts first.`
    );
  }
}
