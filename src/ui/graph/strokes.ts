import { layLanes } from '../../core/graph/lanes';

export const ROW_PIXELS = 40;
const MARGIN = 10;
const WIDEST_LANE = 16;
const NARROWEST_LANE = 5;
/** With more lanes than this, edges that others imply are left out. */
const ROOMY_LANES = 4;
const TURN = 7;

/** One row's share of the drawing, as SVG paths. */
export interface IStrokes {
  /** Where the step's mark is. */
  x: number;
  plain: string;
  /** Edges into and out of the selected step. */
  lit: string;
}

/** Draw a graph in at most `room` pixels. Lanes that find no room share the last. */
export function drawLanes(
  after: number[][],
  selected: number,
  room: number
): { width: number; rows: IStrokes[] } {
  const { rows, count } = layLanes(after, ROOMY_LANES);
  const span = room - 2 * MARGIN;
  const gap = Math.max(NARROWEST_LANE, Math.min(WIDEST_LANE, Math.floor(span / (count - 1))));
  const xOf = (lane: number) => MARGIN + Math.min(lane, Math.floor(span / gap)) * gap;
  const middle = ROW_PIXELS / 2;
  const feeding = new Set(rows[selected]?.into.map(({ from }) => from));

  const drawn = rows.map(({ lane, into, past, leadsOn }, row) => {
    const x = xOf(lane);
    const paths = { plain: new Set<string>(), lit: new Set<string>() };
    const add = (path: string, isLit: boolean) => paths[isLit ? 'lit' : 'plain'].add(path);
    const leadsToSelected = (from: number) => row < selected && feeding.has(from);
    for (const other of past) {
      add(
        `M${xOf(other.lane)} 0V${ROW_PIXELS}`,
        other.from === selected || leadsToSelected(other.from)
      );
    }
    for (const other of into) {
      const start = xOf(other.lane);
      const turn = Math.sign(x - start) * Math.min(TURN, Math.abs(x - start));
      add(
        `M${start} 0V${middle - TURN}q0 ${TURN} ${turn} ${TURN}H${x}`,
        row === selected || other.from === selected
      );
    }
    if (leadsOn) {
      add(`M${x} ${middle}V${ROW_PIXELS}`, row === selected || leadsToSelected(row));
    }
    return { x, plain: [...paths.plain].join(''), lit: [...paths.lit].join('') };
  });
  return { width: xOf(Math.max(count - 1, 0)) + MARGIN, rows: drawn };
}
