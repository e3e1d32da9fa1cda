/** Lays a graph out as git draws history: a row for each step, and lanes that run down beside them. */

export interface ILane {
  lane: number;
  /** The row of the step whose edges run in it. */
  from: number;
}

export interface ILaneRow {
  /** Where the step's own mark is. */
  lane: number;
  /** Lanes from which an edge turns into this step. */
  into: ILane[];
  /** Lanes that go on past this row. */
  past: ILane[];
  /** Whether a later step waits for this one. */
  leadsOn: boolean;
}

export interface ILanes {
  rows: ILaneRow[];
  count: number;
}

/**
 * `after` holds, for each step, the positions of earlier ones. All edges from one step share a lane.
 * Where that takes more lanes than `roomFor`, edges that others imply are left out.
 */
export function layLanes(after: number[][], roomFor: number): ILanes {
  const whole = assign(after, roomFor);
  return whole ?? assign(withoutImplied(after), Infinity)!;
}

function assign(after: number[][], most: number): ILanes | null {
  const lastUse = new Map(after.flatMap((sources, row) => sources.map(from => [from, row])));
  /** For each lane, the row that it comes from. */
  const open: (number | undefined)[] = [];
  const rows: ILaneRow[] = [];
  for (const [row, sources] of after.entries()) {
    const above = open.flatMap((from, lane) => (from === undefined ? [] : [{ lane, from }]));
    const ending = above.filter(({ from }) => lastUse.get(from) === row);
    ending.forEach(({ lane }) => (open[lane] = undefined));
    const lane =
      ending[0]?.lane ?? (open.includes(undefined) ? open.indexOf(undefined) : open.length);
    if (lane >= most) {
      return null;
    }
    open[lane] = lastUse.has(row) ? row : undefined;
    rows.push({
      lane,
      into: above.filter(({ from }) => sources.includes(from)),
      past: above.filter(({ from }) => lastUse.get(from) !== row),
      leadsOn: lastUse.has(row)
    });
  }
  return { rows, count: open.length };
}

function withoutImplied(after: number[][]): number[][] {
  /** For each step, one bit for each that it waits for, directly or not. */
  const ancestors: bigint[] = [];
  return after.map((sources, row) => {
    const implied = sources.reduce((bits, from) => bits | ancestors[from], 0n);
    ancestors[row] = sources.reduce((bits, from) => bits | (1n << BigInt(from)), implied);
    return sources.filter(from => !((implied >> BigInt(from)) & 1n));
  });
}
