import pLimit from 'p-limit';
import * as z from 'zod';
import type { Item, ItemFilter, ItemPage } from '../../contract/artifacts';
import { orDamage, SlipwayError } from '../../contract/errors';
import { first } from '../../core/first';
import { groupBy } from '../../core/group-by';
import { item, matches } from '../../core/lineage/items';
import type { Library } from '../lineage/library';

const FIRST_BATCH = 8;
const LARGEST_BATCH = 64;
/** A search that has taken this long gives what it has, and a cursor. */
const SEARCH_MS = 2000;

const Cursor = z.object({
  /** Where each source goes on. Null is its end; one that is not named begins anew. */
  at: z.record(z.string(), z.string().nullable()),
  /** How many rows of the next run were given already. */
  skip: z.int().nonnegative()
});
type Cursor = z.infer<typeof Cursor>;

interface IWanted extends ItemFilter {
  limit: number;
  cursor?: string;
}

/** Reads only as many runs as it takes to fill the page. */
export async function listItems(library: Library, wanted: IWanted): Promise<ItemPage> {
  const cursor = parseCursor(wanted.cursor);
  const [{ items, next }] = await Promise.all([
    wanted.run || wanted.pinned
      ? pageOfFew(library, wanted, cursor)
      : scan(library, wanted, cursor),
    library.pins()
  ]);
  // A cached step of Pipelines gives an earlier run's artifact as its own.
  const distinct = [...groupBy(items, ({ id }) => id).values()].map(([newest]) => newest);
  return {
    items: await library.withPins(distinct),
    next: next && Buffer.from(JSON.stringify(next)).toString('base64url'),
    problems: library.problems
  };
}

async function pageOfFew(library: Library, wanted: IWanted, { skip }: Cursor) {
  const pins = await library.pins();
  const end = skip + wanted.limit;
  const passes = (one: Item) => matches(one, wanted) && (!wanted.pinned || pins.has(one.id));
  const all = first(
    await (wanted.run ? library.itemsOfRun(wanted.run) : pinned(library)),
    end + 1,
    passes
  );
  return { items: all.slice(skip, end), next: all.length > end ? { at: {}, skip: end } : null };
}

/** A pin whose artifact is gone keeps its row, so that it can be removed. */
async function pinned(library: Library): Promise<Item[]> {
  const items = await pLimit(FIRST_BATCH).map(await library.pins(), async id => {
    const found = await orDamage(library.lookUp(id));
    const gone = 'It is pinned, but its run cannot be found; unpin it.';
    return found && !(found instanceof SlipwayError)
      ? found.item
      : item({ id, kind: 'file', name: id, problem: found?.message ?? gone });
  });
  return items.sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
}

async function scan(library: Library, wanted: IWanted, start: Cursor) {
  const [at, items, began] = [{ ...start.at }, [] as Item[], Date.now()];
  let { skip } = start;
  for (let count = FIRST_BATCH; ; count = Math.min(2 * count, LARGEST_BATCH)) {
    const batch = await nextRuns(library, at, count);
    const reading = pLimit(2 * FIRST_BATCH).map(batch, ({ source, run }) =>
      library.ask(source, () => run.items(), true)
    );
    for (const [position, all = []] of (await reading).entries()) {
      const room = wanted.limit - items.length;
      const rows = first(all, skip + room + 1, one => matches(one, wanted));
      items.push(...rows.slice(skip, skip + room));
      const { source, run, after } = batch[position];
      if (rows.length > skip + room) {
        return { items, next: { at: { ...at, [source.name]: run.position }, skip: skip + room } };
      }
      [at[source.name], skip] = [after, 0];
    }
    if (library.sources.every(({ name }) => at[name] === null)) {
      return { items, next: null };
    }
    if (items.length >= wanted.limit || Date.now() - began > SEARCH_MS) {
      return { items, next: { at, skip } };
    }
  }
}

/** The newest runs of all sources together. It marks in `at` the sources that have none left. */
async function nextRuns(library: Library, at: Cursor['at'], count: number) {
  const open = library.sources.filter(({ name }) => at[name] !== null);
  const lists = open.map(async source => {
    const listing = () => source.runs(at[source.name] ?? null, count);
    const { runs, next } = (await library.ask(source, listing, true)) ?? { runs: [], next: null };
    if (!runs.length) {
      at[source.name] = next;
    }
    const entries = runs.map((run, n) => ({
      source,
      run,
      after: runs.at(n + 1)?.position ?? next
    }));
    // What a source has not listed yet may be newer than another's later entries.
    return { entries, horizon: next === null ? -Infinity : (runs.at(-1)?.time ?? Infinity) };
  });
  const answers = await Promise.all(lists);
  const horizon = Math.max(...answers.map(answer => answer.horizon));
  return answers
    .flatMap(({ entries }) => entries.filter(({ run }) => run.time >= horizon))
    .sort((a, b) => b.run.time - a.run.time)
    .slice(0, count);
}

function parseCursor(text: string | undefined): Cursor {
  try {
    return text
      ? Cursor.parse(JSON.parse(Buffer.from(text, 'base64url').toString()))
      : { at: {}, skip: 0 };
  } catch {
    throw new SlipwayError('invalid', 'The cursor is not one that a list gave; begin without it.');
  }
}
