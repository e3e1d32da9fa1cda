import type { Line, Window } from '../../contract/usage';
import { meansOver } from './intervals';

export const SAMPLE_PERIOD_MS = 30_000;

export type Totals = Partial<Record<Line['metric'], number | null>>;
/** What one round found. A figure that is left out is not known. */
export type Sample = { time: number } & Partial<Record<'others' | 'requested' | 'server', Totals>>;

/** The order of a record's figures. It is part of the file's format. */
const COLUMNS = [
  ['others', 'cpu'],
  ['others', 'memory'],
  ['others', 'gpuMemory'],
  ['requested', 'cpu'],
  ['requested', 'memory'],
  ['server', 'cpu'],
  ['server', 'memory'],
  ['server', 'gpuMemory']
] as const;

const BODY_BYTES = 8 * (1 + COLUMNS.length);
const RECORD_BYTES = BODY_BYTES + 4;
/** Seven days and an hour: a window of a week begins on a round time. */
const RECORDS = ((7 * 24 + 1) * 3_600_000) / SAMPLE_PERIOD_MS;
export const RING_BYTES = RECORDS * RECORD_BYTES;

/**
 * The file is a ring in which the time gives each record its place. So it cannot grow, writers
 * need no lock, and damage costs only the records that it touches.
 */
export function encodeSample(sample: Sample): { offset: number; record: Uint8Array } {
  const record = new Uint8Array(RECORD_BYTES);
  const view = new DataView(record.buffer);
  const figures = [sample.time, ...COLUMNS.map(([of, metric]) => sample[of]?.[metric] ?? NaN)];
  figures.forEach((figure, at) => view.setFloat64(8 * at, figure));
  view.setUint32(BODY_BYTES, checksum(record));
  return { offset: (Math.floor(sample.time / SAMPLE_PERIOD_MS) % RECORDS) * RECORD_BYTES, record };
}

/** The lines that have a value in the window. */
export function linesIn(ring: Uint8Array, window: Window): Line[] {
  const view = new DataView(ring.buffer, ring.byteOffset, ring.byteLength);
  const records: { time: number; offset: number }[] = [];
  for (let offset = 0; offset + RECORD_BYTES <= ring.length; offset += RECORD_BYTES) {
    if (view.getUint32(offset + BODY_BYTES) === checksum(ring.subarray(offset))) {
      records.push({ time: view.getFloat64(offset), offset });
    }
  }
  records.sort((a, b) => a.time - b.time);
  return COLUMNS.map(([of, metric], column) => ({
    metric,
    of,
    values: meansOver(window, records, SAMPLE_PERIOD_MS, ({ offset }) => {
      const figure = view.getFloat64(offset + 8 * (1 + column));
      return Number.isFinite(figure) ? figure : null;
    })
  })).filter(({ values }) => values.some(value => value !== null));
}

/** FNV-1a of a record's body. A stretch of zeros, where nothing was written, does not match it. */
function checksum(record: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < BODY_BYTES; at += 1) {
    hash = Math.imul(hash ^ record[at], 0x1000193);
  }
  return hash >>> 0;
}
