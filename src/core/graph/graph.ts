import type { Facts } from '../../contract/facts';
import type { Flow } from '../../contract/flow';
import type { Edge, Warning } from '../../contract/outline';
import type { IArrangement } from './arrange';
import { gather } from './gather';
import type { ISegment } from './segments';
import { ANY_NAME, type ITrace, PRELUDE, Tracer } from './tracer';
import { Definitions, fragileWarning, syntaxWarning } from './warnings';

export interface IGraphStep extends ISegment {
  edges: Edge[];
  variables: string[];
  /** Those of them that it fits as models. */
  models: string[];
  unwanted: string[];
}

export interface IGraph {
  prelude: number[];
  steps: IGraphStep[];
  lastUse: Map<string, number>;
  traces: Map<number, ITrace>;
  warnings: Warning[];
}

/** `facts` holds the facts of the cells that run, by position. */
export function drawGraph({ prelude, segments }: IArrangement, facts: Map<number, Facts>): IGraph {
  const flows = [...facts.values()].map(({ flow }) => flow);
  const tracer = new Tracer(new Set(gather(flows, namesRead)));
  const definitions = new Definitions(facts);
  const positions = new Map(segments.map(({ name }, step) => [name, step]));
  const traces = new Map<number, ITrace>();
  const warnings: Warning[] = [];
  const warned = new Set<object>();

  const follow = (cell: number, step: number) => {
    const known = facts.get(cell)!;
    warnings.push(...syntaxWarning(cell, known));
    warnings.push(...definitions.check(cell, tracer.names));
    const trace = tracer.trace(cell, known, step);
    traces.set(cell, trace);
    for (const value of trace.fragile.filter(entry => !warned.has(entry))) {
      warned.add(value);
      warnings.push(fragileWarning(value, segments[step].name));
    }
  };
  prelude.forEach(cell => follow(cell, PRELUDE));
  segments.forEach(({ cells, prev }, step) => {
    prev.forEach(name => tracer.edges.add(positions.get(name)!, { reason: 'prev' }));
    cells.forEach(cell => follow(cell, step));
    tracer.edges.finishStep();
  });

  const steps = segments.map((segment, step) => {
    const ofCells = (pick: (cell: number) => string[] | undefined) => [
      ...new Set(gather(segment.cells, pick))
    ];
    const variables = ofCells(cell => traces.get(cell)!.variables);
    const fitted = new Set(ofCells(cell => facts.get(cell)!.flow.models));
    const wanted = tracer.wanted.get(step);
    const mayBeUnwanted = (tracer.lastUse.get(ANY_NAME) ?? PRELUDE) <= step;
    return {
      name: segment.name,
      head: segment.head,
      cells: segment.cells,
      prev: segment.prev,
      metrics: segment.metrics,
      variables,
      models: variables.filter(name => fitted.has(name)),
      unwanted: ofCells(cell => facts.get(cell)!.flow.binds).filter(
        name => mayBeUnwanted && !wanted?.has(name) && (tracer.lastUse.get(name) ?? 0) > step
      ),
      edges: [...tracer.edges.into[step]].map(([from, link]) => ({
        from: segments[from].name,
        variables: [...link.variables],
        files: [...link.files],
        reasons: [...link.reasons]
      }))
    };
  });
  return { prelude, steps, lastUse: tracer.lastUse, traces, warnings };
}

function namesRead({ own, deferred = [] }: Flow): string[] {
  return [...(own?.reads ?? []), ...(own?.mentions ?? []), ...deferred];
}
