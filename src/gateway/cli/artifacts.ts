import { type Item, ItemFilter, type Lineage } from '../../contract/artifacts';
import { type Problem, SlipwayError } from '../../contract/errors';
import { formatBytes } from '../../core/format';
import { groupBy } from '../../core/group-by';
import { WIDEST } from '../../core/lineage/walk';
import { listItems } from '../artifacts/list';
import type { IHost } from '../host/host';
import type { Library } from '../lineage/library';
import { openLibrary } from '../lineage/open';
import { LocalTarget } from '../targets/local';
import { type ITargetOptions, openHomes, sourceOf } from './options';
import { EXIT, print, printJson, printTable, say } from './terminal';

const DEFAULT_LIMIT = 100;

interface IListOptions extends ITargetOptions {
  kind?: string;
  notebook?: string;
  search?: string;
  pinned?: boolean;
  limit?: string;
}

/** With `withLocal`, this machine's store too, where a cluster run's inputs may have been made. */
async function libraryOf(
  host: IHost,
  options: ITargetOptions,
  withLocal = false
): Promise<Library> {
  const { homes } = await openHomes(host, options);
  for (const home of homes) {
    await home.wake().catch((error: unknown) => {
      // Other people's pipelines need no store of Slipway's.
      return error instanceof SlipwayError && error.code === 'no-store'
        ? null
        : Promise.reject(error);
    });
  }
  const lacksLocal = withLocal && homes.every(({ address }) => address.name !== 'local');
  return openLibrary(lacksLocal ? [...homes, new LocalTarget(host)] : homes);
}

export async function artifacts(
  host: IHost,
  run: string | undefined,
  options: IListOptions
): Promise<number> {
  const limit = options.limit ? Number(options.limit) : run ? Infinity : DEFAULT_LIMIT;
  if (options.limit && !(Number.isInteger(limit) && limit > 0)) {
    throw new SlipwayError(
      'invalid',
      `--limit "${options.limit}" is no count; give a whole number above 0.`
    );
  }
  const notebook = options.notebook && (await sourceOf(options.notebook));
  const filter = ItemFilter.parse({ ...options, run, notebook });
  const library = await libraryOf(host, options);
  const found = new Map<string, Item>();
  let cursor: string | undefined;
  do {
    const page = await listItems(library, { ...filter, cursor, limit: limit - found.size });
    page.items.forEach(item => found.set(item.id, found.get(item.id) ?? item));
    cursor = page.next ?? undefined;
  } while (cursor && found.size < limit);

  const all = [...found.values()];
  const items = run && !filter.kind && !all[0]?.run?.isForeign ? filesAndOutputs(all) : all;
  if (options.json) {
    printJson(items);
  } else if (items.length) {
    printItems(items);
  } else {
    say(
      run
        ? `The run ${run} has stored no ${filter.kind ? 'such thing' : 'files or outputs'}.`
        : `No artifact was found${notebook ? ` of runs of ${notebook}` : ''}.`
    );
  }
  if (cursor) {
    say(`These are the newest ${limit}; raise --limit for more.`);
  }
  return report(library.problems);
}

export async function lineage(host: IHost, id: string, options: ITargetOptions): Promise<number> {
  const library = await libraryOf(host, options, true);
  const graph = await library.lineage(id, WIDEST);
  if (options.json) {
    printJson(graph);
  } else {
    printTrees(graph);
  }
  if (graph.nodes.some(({ more }) => more.length)) {
    say('The graph is too large to print whole; ask for the lineage of a node at its edge.');
  }
  return report(graph.problems);
}

/** In the order of their steps and ids. What cannot be read is said apart, so that each row is an object in the store. */
function filesAndOutputs(items: Item[]): Item[] {
  items.forEach(({ problem }) => problem && say(problem));
  const position = ({ id }: Item) => Number(id.slice(id.lastIndexOf('.') + 1));
  const stored = items.filter(({ sha256 }) => sha256 !== null);
  return [...groupBy(stored, ({ step }) => step).values()]
    .reverse()
    .flatMap(ofStep => ofStep.sort((a, b) => position(a) - position(b)));
}

function report(problems: Problem[]): number {
  problems.forEach(({ message }) => say(message));
  return EXIT.done;
}

function printItems(items: Item[]): void {
  const rows = items.map(({ id, name, kind, state, step, time, size, uri, problem, isPinned }) => [
    name,
    step ?? '',
    size === null ? '' : formatBytes(size),
    [kind, state, isPinned && 'pinned'].filter(Boolean).join(', '),
    time === null ? '' : new Date(time).toLocaleString('sv'),
    id,
    problem ?? uri ?? ''
  ]);
  printTable([['NAME', 'STEP', 'SIZE', 'KIND', 'TIME', 'ID', 'URI'], ...rows]);
}

/** A node that several paths reach has its own neighbours only under the first. */
function printTrees({ nodes, edges }: Lineage): void {
  const byId = new Map(nodes.map(node => [node.id, node]));
  const describe = ({ id, name, kind, burst, problem }: Item) =>
    `${name} (${kind}${burst ? ` on ${burst}` : ''}, ${id})${problem ? `: ${problem}` : ''}`;
  print(describe(nodes[0]));
  for (const [title, near, far] of [
    ['Comes from:', 'to', 'from'],
    ['Leads to:', 'from', 'to']
  ] as const) {
    const around = groupBy(edges, edge => edge[near]);
    const seen = new Set([nodes[0].id]);
    const visit = (id: string, depth: number) => {
      for (const edge of around.get(id) ?? []) {
        const how = edge.isReuse ? ' by reuse' : edge.label ? ` by ${edge.label}` : '';
        print(`${'  '.repeat(depth)}${describe(byId.get(edge[far])!)}${how}`);
        if (!seen.has(edge[far])) {
          seen.add(edge[far]);
          visit(edge[far], depth + 1);
        }
      }
    };
    if (around.has(nodes[0].id)) {
      print(title);
      visit(nodes[0].id, 1);
    }
  }
}
