import type { Flow } from '../../contract/flow';
import type { Warning } from '../../contract/outline';
import { describeCell } from '../plan/steps';
import { Footprint, namesAllowMove } from './footprint';
import type { ISegment, ISegments } from './segments';

/** How far above its own place a step's later part may be joined to it. */
const FARTHEST_JOIN = 50;

export interface IArrangement {
  prelude: number[];
  /** Each with a name of its own. */
  segments: ISegment[];
  warnings: Warning[];
}

/** Move cells as their tags ask, where that cannot change what Run All gives. */
export function arrange(cut: ISegments, flowOf: (cell: number) => Flow): IArrangement {
  const isSole = cut.segments.every(({ name }) => name === cut.segments[0].name);
  const prelude = isSole ? [] : findPrelude(cut, flowOf);
  const taken = new Set(prelude);
  const parts = cut.segments.map(part => ({
    ...part,
    cells: part.cells.filter(c => !taken.has(c))
  }));
  return { prelude, ...joinRecurring(parts, flowOf) };
}

/**
 * Shared cells that every step can run for itself. That spares them a step, and an edge from it
 * to every other.
 */
function findPrelude({ segments, shared }: ISegments, flowOf: (cell: number) => Flow): number[] {
  const prelude: number[] = [];
  const above = new Footprint();
  const bound = new Set<string>();
  for (const cell of segments.flatMap(segment => segment.cells)) {
    const own = shared.has(cell) && new Footprint().add(flowOf(cell), { withBodies: false });
    if (own && isRepeatable(own) && (above.isEmpty || mayRise(own, above, bound))) {
      prelude.push(cell);
      own.writes.forEach(name => bound.add(name));
    } else {
      above.add(flowOf(cell));
    }
  }
  return prelude;
}

function isRepeatable(cell: Footprint): boolean {
  return !cell.has('unrepeatable', 'readsAll', 'readsHistory', 'outside', 'draws');
}

function mayRise(cell: Footprint, above: Footprint, bound: Set<string>): boolean {
  // Kale puts imports and functions first wherever they stand, and some notebooks rely on it.
  const isNeededAbove = [...cell.writes].some(
    name => above.needs.has(name) && !above.writes.has(name) && !bound.has(name)
  );
  if (isNeededAbove && !above.has('bindsAny')) {
    return [...cell.reads].every(name => !above.writes.has(name));
  }
  const readsValues = [...cell.reads].some(name => bound.has(name) && !cell.modules.has(name));
  const seesEffects = cell.imports || cell.reads.size > 0;
  return (
    !cell.has('prints', 'configures', 'seeds', 'bindsAny') &&
    !cell.changesValues &&
    !above.has('bindsAny') &&
    !(readsValues && above.has('unrepeatable')) &&
    !(seesEffects && (above.has('configures') || above.writesFiles)) &&
    namesAllowMove(cell, above)
  );
}

function joinRecurring(parts: ISegment[], flowOf: (cell: number) => Flow) {
  const segments: ISegment[] = [];
  const warnings: Warning[] = [];
  /** For a name as tagged, the place of its latest part. */
  const latest = new Map<string, number>();
  const copies = new Map<string, number>();
  for (const part of parts) {
    const at = latest.get(part.name);
    const prev = part.prev.map(name => latest.get(name)!);
    const between = at === undefined ? [] : segments.slice(at + 1, at + 2 + FARTHEST_JOIN);
    if (at !== undefined && prev.every(other => other < at) && canPass(part, between, flowOf)) {
      segments[at].cells.push(...part.cells);
      segments[at].metrics.push(...part.metrics);
      segments[at].prev.push(...prev.map(other => segments[other].name));
      continue;
    }
    const copy = (copies.get(part.name) ?? 0) + 1;
    const name = copy > 1 ? `${part.name} (${copy})` : part.name;
    if (at !== undefined) {
      warnings.push({
        cell: part.head!,
        message: `The step ${part.name} goes on in ${describeCell(part.head!)}, which cannot safely run before the steps in between; it runs after them, as "${name}".`
      });
      prev.push(at);
    }
    copies.set(part.name, copy);
    latest.set(part.name, segments.length);
    segments.push({ ...part, name, prev: prev.map(other => segments[other].name) });
  }
  return { segments, warnings };
}

/** Only plain assignments may pass other steps: a call could change anything. */
function canPass(part: ISegment, between: ISegment[], flowOf: (cell: number) => Flow): boolean {
  const of = (cells: number[]) => cells.reduce((all, c) => all.add(flowOf(c)), new Footprint());
  const [moved, above] = [of(part.cells), of(between.flatMap(segment => segment.cells))];
  if (moved.isEmpty || above.isEmpty) {
    return between.length <= FARTHEST_JOIN;
  }
  const isPlain = (code: Footprint) =>
    !code.has('unrepeatable', 'configures', 'seeds', 'bindsAny') && !code.changesValues;
  return (
    between.length <= FARTHEST_JOIN &&
    isPlain(moved) &&
    isPlain(above) &&
    !(moved.has('prints') && above.has('prints')) &&
    namesAllowMove(moved, above)
  );
}
