import type { UsageRecord } from '../../contract/records';
import type { Reading, Window } from '../../contract/usage';

export type Figures = (number | null)[];

/** Values that each hold for a span of time. The first span begins at `since`. */
export interface ITrack {
  since: number;
  spans: number[];
  values: Figures;
}

/** A runner writes at least every 10 s, and a burst's records take a little longer. */
const STALE_AFTER_MS = 45_000;

/** Whether the runner can be taken to be sampling still. */
export function isFresh({ isLast, time }: Pick<UsageRecord, 'isLast' | 'time'>, now: number) {
  return !isLast && now - time <= STALE_AFTER_MS;
}

export function latestReadings(record: UsageRecord, count: number): Reading[] {
  const { spans, cpu, memory, gpus } = record;
  const readings: Reading[] = [];
  for (
    let [at, time] = [spans.length - 1, record.time];
    at >= 0 && readings.length < count;
    at -= 1
  ) {
    const isLatest = !readings.length;
    readings.unshift({
      time,
      cpu: cpu[at] ?? null,
      memory: memory[at] ?? null,
      gpus: gpus.map(gpu => ({
        id: gpu.id,
        name: gpu.name,
        utilisation: gpu.utilisation[at] ?? null,
        memory: gpu.memory[at] ?? null,
        memoryTotal: gpu.memoryTotal,
        temperature: isLatest ? gpu.temperature : null,
        power: isLatest ? gpu.power : null,
        powerLimit: gpu.powerLimit
      }))
    });
    time -= spans[at];
  }
  return readings;
}

/** Of tracks that follow each other: the mean over the time for which they have a value. */
export function meansIn(window: Window, tracks: ITrack[]): Figures {
  return integrate(window, tracks).map(({ area, covered }) => (covered ? area / covered : null));
}

/** Of tracks side by side: the mean of their sum, in the part of each interval that is past. */
export function sumsIn(window: Window, tracks: ITrack[], now: number): Figures {
  return integrate(window, tracks).map(({ area, covered }, at) => {
    const past = Math.min(window.step, now - window.start - at * window.step);
    return covered && past > 0 ? area / past : null;
  });
}

export function meanOf(tracks: ITrack[]): number | null {
  return meansIn({ start: 0, step: Number.MAX_SAFE_INTEGER, count: 1 }, tracks)[0];
}

/** Null unless all are known. */
export function sumOf(figures: Figures): number | null {
  return figures.includes(null) ? null : figures.reduce((a, b) => a! + b!, 0);
}

/** Null unless one is known. */
export function mostOf(figures: Figures): number | null {
  return figures.reduce((a, b) => (a === null || (b !== null && b > a) ? b : a), null);
}

function integrate({ start, step, count }: Window, tracks: ITrack[]) {
  const intervals = Array.from({ length: count }, () => ({ area: 0, covered: 0 }));
  for (const { since, spans, values } of tracks) {
    let until = since - start;
    spans.forEach((length, position) => {
      const [from, value] = [until, values[position] ?? null];
      until += length;
      const end = value === null ? 0 : Math.min(Math.ceil(until / step), count);
      for (let at = Math.max(Math.floor(from / step), 0); at < end; at += 1) {
        const overlap = Math.min(until, (at + 1) * step) - Math.max(from, at * step);
        intervals[at].area += value! * overlap;
        intervals[at].covered += overlap;
      }
    });
  }
  return intervals;
}
