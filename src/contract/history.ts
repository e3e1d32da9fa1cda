import * as z from 'zod';
import { Count, operation } from './operation';
import { Line, Missing, Window } from './usage';

export const SHORTEST_PERIOD_SECONDS = 15 * 60;
export const LONGEST_PERIOD_SECONDS = 7 * 86_400;

const Source = z.enum(['prometheus', 'samples']);

export const MetricHistory = z.object({
  metric: Line.shape.metric,
  source: Source,
  /** Only those that have a value. */
  lines: z.array(Line),
  /** Why no use is known. A line of what was requested may be there all the same. */
  missing: Missing.nullable(),
  /** Why it is from our own samples, although a Prometheus is configured. */
  fallback: Missing.nullable()
});
export type MetricHistory = z.infer<typeof MetricHistory>;

export const History = z.object({
  window: Window,
  /** Null with no cluster: it is then about this server and its local runs. */
  namespace: z.string().nullable(),
  /** It is `prometheus` if any metric's is. */
  source: Source,
  /** Its address, without credentials, if it was asked. */
  prometheus: z.string().nullable(),
  metrics: z.array(MetricHistory),
  /** Why the samples of runs are left out, where they were needed. */
  runsMissing: Missing.nullable()
});
export type History = z.infer<typeof History>;

const OUT_OF_RANGE = `give a period from ${SHORTEST_PERIOD_SECONDS} (15 minutes) to ${LONGEST_PERIOD_SECONDS} (7 days)`;

export const historyOperations = {
  /** CPU, memory and GPU memory over the last `seconds`. */
  history: operation(
    'GET',
    'history',
    z.object({
      seconds: Count.min(SHORTEST_PERIOD_SECONDS, OUT_OF_RANGE)
        .max(LONGEST_PERIOD_SECONDS, OUT_OF_RANGE)
        .default(3600)
    }),
    History
  )
};
