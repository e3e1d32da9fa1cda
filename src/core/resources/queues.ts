import type { Queue } from '../../contract/resources';
import { entriesOf, sum, toAmounts, toNumber } from '../room/amounts';
import type { IWorkload } from '../workloads/workload';

const MOST_HELD = 10;

type Flavors = { resources?: { name: string; total?: string | number }[] }[];
export type LocalQueue = IWorkload<
  object,
  {
    pendingWorkloads?: number;
    admittedWorkloads?: number;
    flavorsUsage?: Flavors;
    /** Its name in v1beta1. */
    flavorUsage?: Flavors;
  }
>;

/** A queue that cannot be read is still known by the jobs that it holds, which come oldest first. */
export function describeQueues(
  queues: LocalQueue[],
  held: { queue: string; name: string }[]
): Queue[] {
  const byName = new Map(queues.map(queue => [queue.metadata!.name!, queue.status]));
  return [...new Set([...byName.keys(), ...held.map(({ queue }) => queue)])].sort().map(name => {
    const status = byName.get(name);
    const own = held.filter(({ queue }) => queue === name);
    const inactive = status?.conditions?.find(c => c.type === 'Active' && c.status === 'False');
    const used = (status?.flavorsUsage ?? status?.flavorUsage ?? [])
      .flatMap(({ resources = [] }) => resources)
      .map(({ name: resource, total = 0 }) => toAmounts({ [resource]: total }));
    return {
      name,
      halted: inactive ? inactive.message || (inactive.reason ?? '') : null,
      pending: status ? (status.pendingWorkloads ?? 0) : null,
      admitted: status ? (status.admittedWorkloads ?? 0) : null,
      usage: entriesOf(sum(...used)).map(([resource, amount]) => ({
        resource,
        amount: toNumber(amount)
      })),
      held: own.slice(0, MOST_HELD).map(job => job.name)
    };
  });
}
