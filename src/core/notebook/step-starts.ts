import { readTags } from './tags';

const REFERENCE_TAG = 'notebook:';

/** As much of a cell as editing its steps needs. */
export interface IEditedCell {
  cell_type: 'code' | 'markdown' | 'raw';
  source: string;
  metadata: { tags?: string[]; slipway?: unknown };
}

export interface IStepStart {
  cell: number;
  name: string;
}

type Tagged = Omit<IEditedCell, 'source'>;

/** Where tags start steps, in order. A name may recur, and the oldest tags start several at once. */
export function stepStarts(cells: Tagged[]): IStepStart[] {
  return cells.flatMap(({ cell_type, metadata }, cell) =>
    cell_type === 'code' && metadata.tags?.length
      ? (readTags(metadata.tags).steps[0] ?? []).map(name => ({ cell, name }))
      : []
  );
}

/** Cells that stand for another notebook, by Kale's `notebook:` tag. A `prev:` tag may name one. */
function references(cells: Tagged[]): IStepStart[] {
  return cells.flatMap(({ cell_type, metadata: { tags } }, cell) => {
    const tag = cell_type === 'code' && tags?.find(one => one.startsWith(REFERENCE_TAG));
    return tag ? [{ cell, name: tag.slice(REFERENCE_TAG.length).trim() }] : [];
  });
}

/** All that a `prev:` tag may name, in order. */
export function namedCells(cells: Tagged[]): IStepStart[] {
  return [...stepStarts(cells), ...references(cells)].sort((a, b) => a.cell - b.cell);
}

/** The first code cell from `index` on: a heading stands for the code below it. */
export function codeCellFrom(cells: Tagged[], index: number): number | undefined {
  const found = cells.findIndex(({ cell_type }, at) => at >= index && cell_type === 'code');
  return found < 0 ? undefined : found;
}

/** The start of the step that a cell lies in, and that of the step above if it is another. */
export function startsAround(
  cells: Tagged[],
  index: number
): { own?: IStepStart; above?: IStepStart } {
  const cell = codeCellFrom(cells, index) ?? index;
  // No step goes on across another notebook.
  const since = references(cells).findLast(reference => reference.cell <= cell)?.cell ?? -1;
  const starts = stepStarts(cells).filter(start => start.cell > since && start.cell <= cell);
  const own = starts.at(-1);
  const above = starts.findLast(start => start.cell !== own?.cell);
  return { own, above: above?.name === own?.name ? undefined : above };
}

/** The name in the tag of a step that an outline may call "a (2)". */
export function taggedName(name: string): string {
  return name.replace(/ \(\d+\)$/, '');
}

/** Kale's rule, so that a notebook that is edited here still runs there. */
export function isStepName(name: string): boolean {
  return /^[_a-z][_a-z0-9]*$/.test(name);
}
