import type { UsageRecord } from '../../contract/records';
import { Line, type Window } from '../../contract/usage';
import { type Figures, isFresh, type ITrack, sumOf, sumsIn } from './spans';

/** What the dashboard needs of a record. */
export type Footprint = Pick<UsageRecord, 'since' | 'spans' | 'time' | 'isLast'> &
  Record<Line['metric'], Figures>;

export function footprintOf(record: UsageRecord): Footprint {
  const { since, spans, time, isLast, cpu, memory, gpus } = record;
  const gpuMemory = gpus.length
    ? spans.map((_, at) => sumOf(gpus.map(gpu => gpu.memory[at] ?? null)))
    : [];
  return { since, spans, time, isLast, cpu, memory, gpuMemory };
}

export function linesOf(footprints: Footprint[], window: Window, now: number): Line[] {
  return Line.shape.metric.options.map(metric => {
    const tracks = footprints.map((footprint): ITrack => {
      const { since, spans, time, [metric]: values } = footprint;
      // Pods report in turn, so without this the sum would sag at its newest end.
      return isFresh(footprint, now) && now > time
        ? { since, spans: [...spans, now - time], values: [...values, values.at(-1) ?? null] }
        : { since, spans, values };
    });
    return { metric, of: 'runs', values: sumsIn(window, tracks, now) };
  });
}
