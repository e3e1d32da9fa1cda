import type { Facts } from '../../contract/facts';
import type { Trait } from '../../contract/flow';
import type { CellUse, Parameter, Sharing } from '../../contract/plan';
import type { IGraph } from './graph';
import { ANY_NAME, type ITrace } from './tracer';

const REACHES: [Trait, NonNullable<CellUse['reaches']>[number]][] = [
  ['readsAll', 'all'],
  ['readsDefinitions', 'definitions'],
  ['readsHistory', 'history']
];

/** What the runner needs to know of the graph. */
export function toSharing(
  graph: IGraph,
  facts: Map<number, Facts>,
  parameters: Parameter[]
): Sharing {
  const uses = [...graph.traces].map(([cell, trace]) => [cell, useOf(facts.get(cell)!, trace)]);
  return {
    prelude: graph.prelude,
    uses: Object.fromEntries(uses),
    lastUse: Object.fromEntries(graph.lastUse),
    derived: Object.fromEntries(derivations(graph, facts, parameters))
  };
}

function useOf({ flow, imports }: Facts, trace: ITrace): CellUse {
  const deferred = new Set(flow.deferred);
  const reads = new Set(flow.own?.reads);
  const use: CellUse = {
    reads: [...reads],
    mayRead: [...new Set([...trace.reads, ...deferred])].filter(name => !reads.has(name)),
    reaches: REACHES.filter(([trait]) => trace.traits.has(trait)).map(([, reach]) => reach),
    binds: flow.binds,
    rebinds: flow.own?.rebinds,
    deletes: flow.deletes,
    patches: flow.patches,
    imports: imports
      .filter(({ level }) => level === 0)
      .flatMap(({ module, names }) => [module, ...names.map(name => `${module}.${name}`)])
  };
  return Object.fromEntries(Object.entries(use).filter(([, list]) => list?.length));
}

function derivations(graph: IGraph, facts: Map<number, Facts>, parameters: Parameter[]) {
  const derived = new Map<string, string[]>();
  const extend = (name: string, more: string[]) =>
    more.length && derived.set(name, [...new Set([...(derived.get(name) ?? []), ...more])]);
  for (const cell of graph.prelude) {
    const { reads, traits } = graph.traces.get(cell)!;
    const { own = {} } = facts.get(cell)!.flow;
    const declared = parameters
      .filter(({ places }) => places.some(place => place.cell === cell))
      .map(({ name }) => name);
    const sources = [...declared, ...[...reads].flatMap(name => derived.get(name) ?? [])];
    own.rebinds?.forEach(name => extend(name, declared.includes(name) ? [name] : sources));
    const hasEffects = (['configures', 'seeds', 'prints'] as const).some(t => traits.has(t));
    if (hasEffects || own.changes || own.invokes) {
      extend(ANY_NAME, sources);
    }
  }
  return derived;
}
