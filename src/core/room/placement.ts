import { type Amounts, entriesOf, sum, times, total } from './amounts';

/** Equal pods, and the nodes that would take them. */
export interface IPlacing<Node> {
  cost: Amounts;
  count: number;
  nodes: Node[];
}

/** Why not all pods find a place. */
export interface IMisfit<Node> {
  /** The scarcest one. */
  resource: string;
  nodes: Node[];
  /** Of that resource, for all the pods that compete. */
  need: bigint;
  /** Where pods of one size are too many: that size, how many there are, and how many fit. */
  pods?: { cost: Amounts; count: number; places: number };
}

/**
 * Exact for equal pods, and for pods that differ only in their GPUs. For other mixtures it may
 * miss a misfit, but it never reports one where some placement exists.
 */
export function findMisfit<Node>(
  placings: IPlacing<Node>[],
  space: (node: Node) => Amounts
): IMisfit<Node> | null {
  for (const placing of placings) {
    const misfit = tooMany(placing, placings, space);
    if (misfit) {
      return misfit;
    }
  }
  const nodes = [...new Set(placings.flatMap(placing => placing.nodes))];
  const short = entriesOf(sum(...placings.map(({ cost, count }) => times(cost, count)))).find(
    ([resource, need]) => need > total(nodes.map(node => space(node)[resource] ?? 0n))
  );
  return short ? { resource: short[0], need: short[1], nodes } : null;
}

function tooMany<Node>(
  { cost, nodes }: IPlacing<Node>,
  all: IPlacing<Node>[],
  space: (node: Node) => Amounts
): IMisfit<Node> | null {
  const asked = entriesOf(cost).filter(([, each]) => each > 0n);
  const allowed = new Set(nodes);
  // A pod that is at least as large, and has nowhere else to go, takes one of these places too.
  const count = all
    .filter(other => asked.every(([resource, each]) => (other.cost[resource] ?? 0n) >= each))
    .filter(other => other.nodes.every(node => allowed.has(node)))
    .reduce((pods, other) => pods + other.count, 0);
  const byResource = asked.map(([resource, each]) =>
    nodes.map(node => Number((space(node)[resource] ?? 0n) / each))
  );
  const added = (places: number[]) => places.reduce((a, b) => a + b, 0);
  const places = added(nodes.map((_, node) => Math.min(...byResource.map(row => row[node]))));
  if (places >= count) {
    return null;
  }
  const alone = byResource.map(added);
  const [resource, each] = asked[alone.indexOf(Math.min(...alone))];
  return { resource, nodes, need: each * BigInt(count), pods: { cost, count, places } };
}
