import type { Direction, Item, Lineage, LineageEdge, LineageNode } from '../../contract/artifacts';
import { nodesOnCycles } from './cycles';

export interface ILink {
  item: Item;
  label?: string;
  /** The later of the two only took over the earlier one's work. */
  isReuse?: boolean;
}

export interface ILinks {
  links: ILink[];
  /** There are others beyond those that were asked for. */
  more: boolean;
}

export interface IReach {
  directions: Direction[];
  depth: number;
  /** The most neighbours on one side of one node. */
  width: number;
  nodes: number;
}

export const WHOLE: IReach = {
  directions: ['upstream', 'downstream'],
  depth: Infinity,
  width: 20,
  nodes: 500
};
/** Where nobody can expand a node. */
export const WIDEST: IReach = { ...WHOLE, width: 1000, nodes: 10_000 };
/** For expanding one side of a node. */
export const NEIGHBOURS = { depth: 1, width: 500, nodes: 501 };

const CYCLE = 'Its records say that it comes from itself, so its lineage may be wrong.';

/** Goes only on in the direction that led to a node, nearest first. Its siblings are no lineage of the root. */
export async function walk(
  root: Item,
  linksOf: (item: Item, direction: Direction, most: number) => Promise<ILinks>,
  reach: IReach
): Promise<Pick<Lineage, 'nodes' | 'edges'>> {
  const nodes = new Map<string, LineageNode>([[root.id, { ...root, more: [] }]]);
  const edges = new Map<string, LineageEdge>();
  let front = reach.directions.map(direction => ({ id: root.id, direction }));
  const visited = new Set(front.map(({ id, direction }) => `${direction} ${id}`));

  for (let depth = 0; front.length && depth < reach.depth && nodes.size < reach.nodes; depth += 1) {
    const asked = front.map(async ({ id, direction }) => {
      const node = nodes.get(id)!;
      return { node, direction, ...(await linksOf(node, direction, reach.width)) };
    });
    front = [];
    for (const { node, direction, links, more } of await Promise.all(asked)) {
      let isCut = more;
      for (const [position, { item, label = '', isReuse = false }] of links.entries()) {
        if (!nodes.has(item.id) && (position >= reach.width || nodes.size >= reach.nodes)) {
          isCut = true;
          continue;
        }
        nodes.set(item.id, nodes.get(item.id) ?? { ...item, more: [] });
        const [from, to] = direction === 'upstream' ? [item.id, node.id] : [node.id, item.id];
        edges.set(`${from} ${to}`, edges.get(`${from} ${to}`) ?? { from, to, label, isReuse });
        if (!visited.has(`${direction} ${item.id}`)) {
          visited.add(`${direction} ${item.id}`);
          front.push({ id: item.id, direction });
        }
      }
      node.more.push(...(isCut ? [direction] : []));
    }
  }
  front.forEach(({ id, direction }) => nodes.get(id)!.more.push(direction));
  for (const id of nodesOnCycles([...edges.values()])) {
    nodes.get(id)!.problem ??= CYCLE;
  }
  return { nodes: [...nodes.values()], edges: [...edges.values()] };
}
