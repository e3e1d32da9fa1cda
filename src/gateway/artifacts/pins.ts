import pLimit from 'p-limit';
import { SlipwayError, unlessDamaged } from '../../contract/errors';
import { parseId } from '../../core/lineage/ids';
import { type IReach, WIDEST } from '../../core/lineage/walk';
import { keys } from '../../core/store/layout';
import type { Library } from '../lineage/library';
import { writeRecord } from '../stores/store';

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
  await writeRecord(await home(), keys.pin(item.id), {});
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
  const found = await pLimit(AT_ONCE).map(
    new Set([...also, ...(await library.pins())]),
    async id => {
      const parsed = parseId(id);
      const { nodes = [] } = (await unlessDamaged(library.lineage(id, ALL_UPSTREAM))) ?? {};
      const behind = nodes.flatMap(({ run }) => run?.id ?? []);
      return [...(parsed && 'run' in parsed ? [parsed.run] : []), ...behind].map(
        run => [run, id] as const
      );
    }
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
