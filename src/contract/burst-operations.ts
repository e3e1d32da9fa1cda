import * as z from 'zod';
import { BurstTarget, BurstTargets, NewTarget, TargetHealth } from './burst';
import { Nothing, operation } from './operation';

const OneTarget = z.object({ name: z.string().min(1) });

export const burstOperations = {
  burstTargets: operation('GET', 'targets', Nothing, BurstTargets),
  /** Whether its cluster and store answer, its rights and its quota. It writes nothing. */
  targetHealth: operation('GET', 'targets/:name', OneTarget, TargetHealth),
  /** The same for one that is not saved yet, and whether the store can be written to. */
  tryTarget: operation('POST', 'targets/try', NewTarget, TargetHealth),
  /** With `replace`, the values given are laid over those of the Secret that has this name. */
  addTarget: operation(
    'POST',
    'targets',
    NewTarget.extend({ replace: z.boolean().default(false) }),
    BurstTarget
  ),
  removeTarget: operation('DELETE', 'targets/:name', OneTarget, Nothing)
};
