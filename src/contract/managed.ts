import * as z from 'zod';
import { JobLog, JobLogQuery } from './jobs';
import { operation } from './operation';
import { RunEvent } from './records';
import { Replica } from './training';
import { Standing } from './usage';

/** The objects of a namespace that share one list, page and log. */
export const ManagedKind = z.enum([
  'experiment',
  'inferenceservice',
  'tensorboard',
  'notebook',
  'volume'
]);
export type ManagedKind = z.infer<typeof ManagedKind>;

/** `ready` is for what serves, and `running` for what will end. */
export const Phase = z.enum([
  'starting',
  'ready',
  'running',
  'stopping',
  'stopped',
  'succeeded',
  'failed',
  'deleting'
]);
export type Phase = z.infer<typeof Phase>;

export const Managed = z.object({
  name: z.string(),
  phase: Phase,
  /** Why it waits or has failed, with the fix. */
  reason: z.string().nullable(),
  created: z.int()
});
export type Managed = z.infer<typeof Managed>;

/** What the account may do with a kind. All is false where the cluster lacks it. */
export const Rights = z.object({ create: z.boolean(), change: z.boolean(), remove: z.boolean() });
export type Rights = z.infer<typeof Rights>;

/** Newest first. Without `staleSince`, a list that is `missing` is empty. */
export function managedList<Item extends z.ZodType>(item: Item) {
  return Standing.extend({ may: Rights, items: z.array(item) });
}
export type ManagedList<Item> = Standing & { may: Rights; items: Item[] };

export const Named = z.object({ name: z.string().min(1) });
const OneManaged = Named.extend({ kind: ManagedKind });

export const Inspection = z.object({
  pods: z.array(Replica),
  events: z.array(RunEvent),
  yaml: z.string()
});
export type Inspection = z.infer<typeof Inspection>;

export const managedOperations = {
  inspect: operation('GET', 'workspace/:kind/:name', OneManaged, Inspection),
  podsLog: operation(
    'GET',
    'workspace/:kind/:name/log',
    OneManaged.extend(JobLogQuery.shape),
    JobLog
  )
};
