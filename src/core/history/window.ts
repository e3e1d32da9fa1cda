import type { Window } from '../../contract/usage';

export const LEAST_STEP_MS = 15_000;
const STEPS_MS = [1, 2, 4, 8, 20, 40, 60, 120].map(times => times * LEAST_STEP_MS);
const MOST_POINTS = 360;

/** The period that ends at `end`, in a few hundred round steps at most. */
export function windowOf(seconds: number, end: number): Window {
  const step = STEPS_MS.find(one => one * MOST_POINTS >= seconds * 1000) ?? STEPS_MS.at(-1)!;
  const count = Math.ceil((seconds * 1000) / step);
  return { start: end - count * step, step, count };
}

/** A value is drawn, and asked of Prometheus, at the end of its interval. */
export function endsOf({ start, step, count }: Window): number[] {
  return Array.from({ length: count }, (_, at) => start + (at + 1) * step);
}
