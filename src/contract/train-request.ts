import * as z from 'zod';
import { Compute, MOST_RETRIES } from './notebook';
import type { Training } from './training';

/** Makes one step of a run distributed training, whatever the file says of that step. */
export const TrainRequest = z.object({
  /** Its name. Without this or `cells`, the file must have only one step. */
  step: z.string().optional(),
  /** Positions of cells that become the last step, after those above them. */
  cells: z.array(z.int().nonnegative()).min(1).optional(),
  /** Fields of `Training`, laid over the step's own. */
  training: z.record(z.string(), z.unknown()).default({}),
  /** Laid over the step's own. */
  compute: Compute.prefault({}),
  retries: z.int().min(0).max(MOST_RETRIES).optional()
});
export type TrainRequest = Omit<z.infer<typeof TrainRequest>, 'training'> & {
  training: Partial<Record<keyof Training, unknown>>;
};
