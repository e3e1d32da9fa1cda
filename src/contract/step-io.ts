import * as z from 'zod';
import { operation } from './operation';
import { RunId } from './records';

export const StepInput = z.object({
  kind: z.enum(['parameter', 'variable', 'file']),
  name: z.string(),
  /** The step that made it. Null for a parameter, and for a file that was there before the run. */
  from: z.string().nullable(),
  /** A parameter's, as JSON text. */
  value: z.string().nullable(),
  size: z.int().nullable()
});
export type StepInput = z.infer<typeof StepInput>;

export const StepOutput = z.object({
  kind: z.enum(['variable', 'file', 'metric']),
  name: z.string(),
  /** The later steps that have read it. */
  to: z.array(z.string()),
  /** Whether it is among the run's artifacts, and so can be downloaded. */
  isKept: z.boolean(),
  /** A metric's number, or a kept variable's class. */
  value: z.string().nullable(),
  size: z.int().nullable()
});
export type StepOutput = z.infer<typeof StepOutput>;

export const StepIo = z.object({
  name: z.string(),
  /**
   * `seen`: as the runner recorded it. `expected`: the step has no such record, or none yet, and
   * its inputs are those that its code names. `none`: it has not begun.
   */
  basis: z.enum(['seen', 'expected', 'none']),
  inputs: z.array(StepInput),
  outputs: z.array(StepOutput),
  /** How many were left out of each list for its length. */
  unlisted: z.object({ inputs: z.int(), outputs: z.int() })
});
export type StepIo = z.infer<typeof StepIo>;

export const stepIoOperations = {
  /** What each step read and made, or the one that is named. */
  stepIo: operation(
    'GET',
    'runs/:id/io',
    z.object({ id: RunId, step: z.string().optional() }),
    z.object({ steps: z.array(StepIo) })
  )
};
