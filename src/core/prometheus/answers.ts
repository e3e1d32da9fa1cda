import * as z from 'zod';
import type { Window } from '../../contract/usage';

const Labels = z.record(z.string(), z.string());
/** The time in seconds, and the value as text. */
const Point = z.tuple([z.number(), z.string()]);

/** The answer of Prometheus's HTTP API to an instant or a range query. */
export const Answer = z.discriminatedUnion('status', [
  z.object({
    status: z.literal('success'),
    data: z.object({
      result: z.array(
        z.object({ metric: Labels, value: Point.optional(), values: z.array(Point).optional() })
      )
    })
  }),
  z.object({ status: z.literal('error'), errorType: z.string().optional(), error: z.string() })
]);

export interface ISeries {
  labels: Partial<Record<string, string>>;
  /** One for each interval of the window. */
  values: (number | null)[];
}

/** NaN and the infinities are gaps. */
export function figureOf(point: z.infer<typeof Point> | undefined): number | null {
  const value = parseFloat(point?.[1] ?? '');
  return Number.isFinite(value) ? value : null;
}

/** Each point goes to the interval whose end is nearest: a caching front end may shift the times. */
export function valuesIn(window: Window, points: z.infer<typeof Point>[]): ISeries['values'] {
  const values = new Array<number | null>(window.count).fill(null);
  for (const point of points) {
    const at = Math.round((point[0] * 1000 - window.start) / window.step) - 1;
    if (at >= 0 && at < window.count) {
      values[at] = figureOf(point);
    }
  }
  return values;
}
