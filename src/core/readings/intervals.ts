import type { Window } from '../../contract/usage';

/** A sample that comes up to this many periods after the one before leaves no gap. */
const LATEST_PERIODS = 3;

/**
 * The mean in each interval of samples taken about every `period`, which are in order of time.
 * Each stands until the next, so an interval that is shorter than the period is not a gap.
 */
export function meansOver<Sample extends { time: number }>(
  { start, step, count }: Window,
  samples: Sample[],
  period: number,
  valueOf: (sample: Sample) => number | null
): (number | null)[] {
  const means = new Array<number | null>(count).fill(null);
  const covered = new Array<number>(count).fill(0);
  samples.forEach((sample, at) => {
    const value = valueOf(sample);
    if (value === null) {
      return;
    }
    const next = samples[at + 1]?.time ?? Infinity;
    const end = next - sample.time <= period * LATEST_PERIODS ? next : sample.time + period;
    const first = Math.max(Math.floor((sample.time - start) / step), 0);
    for (let index = first; index < count && start + index * step < end; index += 1) {
      const from = start + index * step;
      const weight = Math.min(end, from + step) - Math.max(sample.time, from);
      if (weight > 0) {
        const mean = means[index] ?? value;
        covered[index] += weight;
        means[index] = mean + ((value - mean) * weight) / covered[index];
      }
    }
  });
  return means;
}
