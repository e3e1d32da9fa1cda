import type { Item, Lineage } from '../../src/contract/artifacts';

/** Each edge as `from > to`, or `from =label> to`, in order. `nameOf` tells nodes apart. */
export function edgesOf({ nodes, edges }: Lineage, nameOf = (node: Item) => node.name): string[] {
  const names = new Map(nodes.map(node => [node.id, nameOf(node)]));
  return edges
    .map(({ from, to, label, isReuse }) => {
      const how = isReuse ? 'reused' : label;
      return `${names.get(from)} ${how && `=${how}`}> ${names.get(to)}`;
    })
    .sort();
}
