import { SlipwayError } from '../../contract/errors';
import { toStepName } from '../notebook/tags';
import type { IArrangement } from './arrange';
import type { ISegments } from './segments';

/** Make the selected cells the last step. What stands above them runs first, and the rest not at all. */
export function endWith({ segments, shared, warnings }: ISegments, selected: number[]): ISegments {
  const chosen = new Set(selected);
  const order = segments.flatMap(segment => segment.cells);
  const cells = order.filter(cell => chosen.has(cell));
  if (cells.length === 0) {
    throw new SlipwayError(
      'invalid',
      'The selection has no code that runs; select code cells that are not skipped.'
    );
  }
  const above = new Set(order.slice(0, order.indexOf(cells[0])));
  const first = segments.findIndex(segment => segment.cells.includes(cells[0]));
  const own = segments[first];
  const earlier = segments
    .slice(0, first + 1)
    .map(segment => ({
      ...segment,
      cells: segment.cells.filter(cell => above.has(cell)),
      metrics: segment.metrics.filter(cell => above.has(cell))
    }))
    .filter((segment, at) => at < first || segment.cells.length > 0);
  const taken = new Set(earlier.map(segment => segment.name));
  const name = taken.has(own.name) ? toStepName('train', taken) : own.name;
  const metrics = segments.flatMap(segment => segment.metrics).filter(cell => chosen.has(cell));
  return {
    segments: [...earlier, { ...own, name, cells, metrics }],
    shared: new Set([...shared].filter(cell => above.has(cell))),
    warnings: warnings.filter(({ cell }) => cell === undefined || cell <= cells.at(-1)!)
  };
}

/** Where all above the selection in its step is in the prelude, no pod needs to start for that. */
export function withoutIdlePreparation(arranged: IArrangement): IArrangement {
  const { prelude, segments } = arranged;
  const [preparation, chosen] = segments.slice(-2);
  if (!chosen || preparation.head !== chosen.head || preparation.cells.length > 0) {
    return arranged;
  }
  const earlier = segments.slice(0, -2);
  const last = { ...chosen, name: preparation.name };
  return earlier.length
    ? { ...arranged, segments: [...earlier, last] }
    : { ...arranged, prelude: [], segments: [{ ...last, cells: [...prelude, ...last.cells] }] };
}
