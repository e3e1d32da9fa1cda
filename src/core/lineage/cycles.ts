import { groupBy } from '../group-by';

interface IEdge {
  from: string;
  to: string;
}

/** The nodes that can be reached from themselves. */
export function nodesOnCycles(all: IEdge[]): string[] {
  const edges = withoutDeadEnds(all);
  const leaving = groupBy(edges, ({ from }) => from);
  return [...leaving.keys()].filter(start => {
    const reached = new Set(leaving.get(start)!.map(({ to }) => to));
    reached.forEach(id => leaving.get(id)?.forEach(({ to }) => reached.add(to)));
    return reached.has(start);
  });
}

/** Of a graph without a cycle nothing is left, in linear time. */
function withoutDeadEnds(edges: IEdge[]): IEdge[] {
  const leaving = groupBy(edges, ({ from }) => from);
  const waits = new Map([...groupBy(edges, ({ to }) => to)].map(([id, ins]) => [id, ins.length]));
  const freed = new Set([...leaving.keys()].filter(id => !waits.has(id)));
  for (const id of freed) {
    for (const { to } of leaving.get(id) ?? []) {
      if (waits.set(to, waits.get(to)! - 1).get(to) === 0) {
        freed.add(to);
      }
    }
  }
  return edges.filter(({ from }) => !freed.has(from));
}
