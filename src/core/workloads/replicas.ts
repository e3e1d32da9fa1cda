import type { V1Pod } from '@kubernetes/client-node';
import type { Replica } from '../../contract/training';
import { type IPodObservation, observePod } from '../kubernetes/diagnosis';
import { eventsOfPod, type IEvent } from '../kubernetes/events';
import { createdAt } from '../kubernetes/objects';
import type { IMember } from '../training/members';
import type { IWorkload, IWorkloadKind } from './workload';

/** The status of a process that was told to stop. */
export const TERMINATED = 143;

/** A job, its pods and their events at one moment. */
export interface ISighting {
  job: IWorkload | null;
  pods: V1Pod[];
  /** May be left empty while nothing needs explaining. */
  events: IEvent[];
}

/** One place in a job, with the pods that have had it, oldest first. */
export interface ISlot {
  name: string;
  ranks: number[];
  pods: { pod: V1Pod; seen: IPodObservation }[];
}

export function slotsOf(
  kind: IWorkloadKind,
  { job, pods, events }: ISighting,
  members: IMember[],
  now: number
): ISlot[] {
  const slots = new Map<string, ISlot>();
  const slot = (name: string) => {
    const position = /^node-(\d+)$/.exec(name)?.[1];
    const member = position ? members.at(Number(position)) : members.find(one => one.name === name);
    const found = slots.get(name) ?? {
      name: member?.name ?? name,
      ranks: member?.ranks ?? [],
      pods: []
    };
    slots.set(name, found);
    return found;
  };
  (job ? kind.expectedPods(job) : []).forEach(({ replica }) => slot(replica));
  for (const pod of [...pods].sort((a, b) => createdAt(a) - createdAt(b))) {
    const seen = observePod(pod, now, eventsOfPod(pod, events));
    slot(kind.replicaOf(pod)).pods.push({ pod, seen });
  }
  const lead = (of: ISlot) => of.ranks[0] ?? (/^(master|chief|launcher)-/.test(of.name) ? -1 : 0);
  return [...slots.values()].sort((a, b) => lead(a) - lead(b));
}

/** `isIdle`: the job is over or suspended, so no pod is to come. */
export function toReplica({ name, ranks, pods }: ISlot, isIdle: boolean): Replica {
  const { pod, seen } = pods.at(-1) ?? {};
  return {
    name,
    ranks,
    state: seen ? stateOf(seen) : isIdle ? 'stopped' : 'pending',
    restarts: pods.reduce((sum, each) => sum + each.seen.restarts, Math.max(pods.length - 1, 0)),
    pod: pod?.metadata?.name ?? null,
    node: pod?.spec?.nodeName ?? null,
    reason: seen?.reason ?? null
  };
}

function stateOf({ phase, exit, eviction }: IPodObservation): Replica['state'] {
  if (phase === 'running') {
    return 'running';
  }
  if (!exit) {
    return phase === 'waiting' ? 'pending' : 'failed';
  }
  return exit.status === 0
    ? 'succeeded'
    : exit.status === TERMINATED && !eviction
      ? 'stopped'
      : 'failed';
}
