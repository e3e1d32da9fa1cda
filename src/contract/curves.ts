import * as z from 'zod';

/** Ascending in x. A null is a value that was nan or infinite. */
export const Trace = z.object({ x: z.array(z.number()), y: z.array(z.number().nullable()) });
export type Trace = z.infer<typeof Trace>;

/** The values printed under one name, thinned so that the highs and lows remain. */
export const Curve = Trace.extend({
  name: z.string(),
  /** Of validation or test data. */
  isHeldOut: z.boolean(),
  isPercent: z.boolean(),
  last: z.union([z.number(), z.enum(['nan', 'inf', '-inf'])]),
  /** What it had been where x went back, as it does after a restart. Oldest first. */
  earlier: z.array(Trace)
});
export type Curve = z.infer<typeof Curve>;

/** One metric, such as the loss of both training and validation. */
export const Chart = z.object({
  metric: z.string(),
  axis: z.enum(['step', 'epoch', 'count']),
  /** Null where the name does not say which is better. */
  goal: z.enum(['low', 'high']).nullable(),
  curves: z.array(Curve)
});
export type Chart = z.infer<typeof Chart>;

export const Curves = z.object({
  /** Those that have charts, in the notebook's order. */
  steps: z.array(z.object({ name: z.string(), charts: z.array(Chart) })),
  /** How many bytes of the journals they come from. */
  read: z.int(),
  /** Whether more can be read at once. */
  more: z.boolean()
});
export type Curves = z.infer<typeof Curves>;
