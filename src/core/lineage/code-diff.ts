import { diffArrays } from 'diff';

export interface IDiffedCell {
  id: string;
  source: string;
}

export interface ILine {
  change: 'same' | 'removed' | 'added';
  text: string;
}

export interface ICellChange<Cell> {
  /** Null for a cell that was added, as `after` is for one that was removed. A moved one has equal text. */
  before: Cell | null;
  after: Cell | null;
  lines: ILine[];
}

/** The cells that differ. A cell is known by its id or its text; else by its place among the changed. */
export function changedCells<Cell extends IDiffedCell>(
  before: Cell[],
  after: Cell[]
): ICellChange<Cell>[] {
  const texts = [before, after].map(cells => new Set(cells.map(({ source }) => source)));
  // Ids that were made up from positions shift when a cell is inserted, so equal text comes first.
  const isOne = (a: Cell, b: Cell) =>
    a.source === b.source || (a.id === b.id && !texts[1].has(a.source) && !texts[0].has(b.source));
  const pairs: [Cell | null, Cell | null][] = [];
  const [olds, news] = [[...before], [...after]];
  let removed: Cell[] = [];
  const flush = () => removed.splice(0).forEach(cell => pairs.push([cell, null]));
  for (const { added, removed: isRemoved, count } of diffArrays(before, after, {
    comparator: isOne
  })) {
    if (isRemoved) {
      removed = olds.splice(0, count);
    } else if (added) {
      news.splice(0, count).forEach(cell => pairs.push([removed.shift() ?? null, cell]));
    } else {
      flush();
      news.splice(0, count).forEach(cell => pairs.push([olds.shift()!, cell]));
    }
  }
  flush();
  const changes = pairs.filter(([old, now]) => old?.source !== now?.source);
  for (const added of changes.filter(([old]) => !old)) {
    const from = changes.findIndex(([old, now]) => !now && old!.source === added[1]!.source);
    added[0] = from < 0 ? null : changes.splice(from, 1)[0][0];
  }
  return changes.map(([old, now]) => ({ before: old, after: now, lines: linesOf(old, now) }));
}

function linesOf(before: IDiffedCell | null, after: IDiffedCell | null): ILine[] {
  const [olds, news] = [before, after].map(cell => cell?.source.split('\n') ?? []);
  return diffArrays(olds, news).flatMap(({ added, removed, value }) =>
    value.map((text): ILine => ({ change: added ? 'added' : removed ? 'removed' : 'same', text }))
  );
}

/** The names of the files whose hashes differ, or that only one side has. */
export function changedFiles(
  before: Record<string, string>,
  after: Record<string, string>
): string[] {
  const [olds, news] = [before, after].map(files => new Map(Object.entries(files)));
  const names = new Set([...olds.keys(), ...news.keys()]);
  return [...names].filter(name => olds.get(name) !== news.get(name)).sort();
}
