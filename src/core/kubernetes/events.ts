import type { CoreV1Event, V1Pod } from '@kubernetes/client-node';
import type { RunEvent } from '../../contract/records';
import { clause } from './clause';
import { createdAt } from './objects';

export interface IEvent extends RunEvent {
  /** The name of its object. */
  about: string;
  aboutKind?: string;
}

/** Oldest first. Most have times in whole seconds, so within a second the order is kept. */
export function bySecond(a: RunEvent, b: RunEvent): number {
  return Math.floor(a.time / 1000) - Math.floor(b.time / 1000);
}

export function toEvents(events: CoreV1Event[]): IEvent[] {
  return events
    .map(
      ({
        lastTimestamp,
        eventTime,
        series,
        metadata,
        type,
        reason = '',
        message = '',
        involvedObject
      }) => ({
        time: new Date(
          lastTimestamp ?? series?.lastObservedTime ?? eventTime ?? metadata.creationTimestamp ?? 0
        ).getTime(),
        warning: type === 'Warning',
        reason,
        message,
        about: involvedObject.name ?? '',
        aboutKind: involvedObject.kind
      })
    )
    .sort(bySecond);
}

/** A StatefulSet or an operator gives a replacement its predecessor's name. */
export function eventsOfPod(pod: V1Pod, events: IEvent[]): IEvent[] {
  return events.filter(({ about, time }) => about === pod.metadata?.name && time >= createdAt(pod));
}

/** The pods and Kueue workloads that these events say were made, which may be gone by now. */
export function createdIn(events: IEvent[]): string[] {
  return events.flatMap(
    ({ message }) => /^Created (?:pod: |Workload: \S+\/)(\S+)/.exec(message)?.[1] ?? []
  );
}

export function missingObject(message: string): string | null {
  const key = /couldn't find key (\S+) in Secret \S+\/(\S+)/.exec(message);
  if (key) {
    return `The Secret "${key[2]}" has no key "${key[1]}"; add it, or choose another.`;
  }
  const [, kind, name] =
    /\b(secret|configmap|serviceaccount) "(.*?)" not found/.exec(message) ?? [];
  const title = { secret: 'Secret', configmap: 'ConfigMap', serviceaccount: 'service account' }[
    kind
  ];
  return title ? `The ${title} "${name}" does not exist; create it, or choose another.` : null;
}

/** For a wait that only a warning explains, such as a quota that refuses the pod. */
export function explainWarning({ message }: IEvent): string {
  if (message.includes('Multi-Attach error')) {
    return 'A ReadWriteOnce volume that it mounts is in use on another node; stop the pod that has it, or use a ReadWriteMany claim.';
  }
  return (
    missingObject(message) ??
    (/ is (forbidden|invalid): /.test(message)
      ? explainRefusal(message)
      : `It cannot start yet: ${clause(message)}.`)
  );
}

/** The API server's refusal of a pod, in a data scientist's words. */
export function explainRefusal(message: string): string {
  const cause = clause(message.replace(/^.*? is (forbidden|invalid): /s, ''));
  const exceeded = exceededQuota(cause);
  if (exceeded) {
    const { quota, key, wanted, used, hard } = exceeded;
    const resource = key.replace(/^requests\./, '');
    return `The quota ${quota} has no room for a pod that needs ${wanted} of ${resource}, with ${used} of ${hard} in use; wait for other work to end, or ask for less.`;
  }
  if (cause.includes('must specify')) {
    return `The namespace's quota needs a size for every pod (${cause}); set CPU and memory.`;
  }
  const priority = /no PriorityClass with name (\S+) was found/.exec(cause);
  if (priority) {
    return `The cluster has no priority class "${priority[1]}"; choose another, or none.`;
  }
  return `The cluster refuses this (${cause}); change the compute settings, or ask an admin.`;
}

/** The first key in the API server's refusal for a quota, with its amounts. */
export function exceededQuota(message: string) {
  const [, quota, ...lists] =
    /exceeded quota: (\S+), requested: (\S+), used: (\S+), limited: (\S+)/.exec(message) ?? [];
  if (!quota) {
    return null;
  }
  const [[key, wanted], [, used], [, hard]] = lists.map(list => list.split(',')[0].split('='));
  return { quota, key, wanted, used, hard };
}
