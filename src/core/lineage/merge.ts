import type { Direction, Lineage } from '../../contract/artifacts';

/** Add what expanding one side of a node gave. That node is the first of `addition`. */
export function withExpansion(graph: Lineage, addition: Lineage, side: Direction): Lineage {
  const [expanded, ...others] = addition.nodes;
  const known = new Set(graph.nodes.map(({ id }) => id));
  const nodes = graph.nodes.map(node =>
    node.id === expanded.id
      ? {
          ...node,
          problem: node.problem ?? expanded.problem,
          more: node.more.filter(one => one !== side)
        }
      : node
  );
  const edges = new Map(
    [...addition.edges, ...graph.edges].map(edge => [`${edge.from} ${edge.to}`, edge])
  );
  const problems = new Map(
    [...graph.problems, ...addition.problems].map(one => [one.message, one])
  );
  return {
    nodes: [...nodes, ...others.filter(({ id }) => !known.has(id))],
    edges: [...edges.values()],
    problems: [...problems.values()]
  };
}
