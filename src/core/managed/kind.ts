import type { KubernetesObject, V1Pod } from '@kubernetes/client-node';
import type { Managed, ManagedKind } from '../../contract/managed';
import type { IEvent } from '../kubernetes/events';
import { createdAt } from '../kubernetes/objects';

/** What differs between the kinds of managed object. */
export interface IManagedKind {
  id: ManagedKind;
  /** As Kubernetes spells it. */
  title: string;
  /** As in "has no notebook server". Its plural takes an s. */
  noun: string;
  /** What an admin installs to make it work. */
  controller: string;
  /** Lists also show something of these, and so follow their changes. */
  relatives?: ManagedKind[];
  /** Narrows the search for its pods, where they have a label. */
  podLabel?: string;
  /** Must hold for a slimmed pod too. */
  hasPod(name: string, pod: V1Pod): boolean;
  /** Matches `Kind/name` of the objects between it and its pods, which get some of its events. */
  between?(name: string): RegExp;
  /** The container whose log is shown. Default: the main one. */
  logContainer?(pod: V1Pod): string | undefined;
  /** All that its list reads. */
  slim(object: never): KubernetesObject;
}

/** An object, its pods and their events at one moment. */
export interface ISeen<T extends KubernetesObject = KubernetesObject> {
  object: T;
  /** Oldest first. */
  pods: V1Pod[];
  events: IEvent[];
}

export function see<T extends KubernetesObject>(
  kind: IManagedKind,
  object: T,
  allPods: V1Pod[],
  allEvents: IEvent[]
): ISeen<T> {
  const name = object.metadata!.name!;
  const pods = allPods
    .filter(pod => kind.hasPod(name, pod))
    .sort((a, b) => createdAt(a) - createdAt(b));
  const own = new Set([`${kind.title}/${name}`, ...pods.map(pod => `Pod/${pod.metadata!.name}`)]);
  const between = kind.between?.(name);
  const events = allEvents.filter(({ aboutKind, about, time }) => {
    const subject = `${aboutKind}/${about}`;
    // An earlier object may have had the same name.
    return (own.has(subject) || between?.test(subject)) && time >= createdAt(object);
  });
  return { object, pods, events };
}

/** The fields that all kinds share. Being deleted outranks any other phase. */
export function summarise(
  object: KubernetesObject,
  state: Pick<Managed, 'phase' | 'reason'>
): Managed {
  const { name, deletionTimestamp } = object.metadata!;
  return {
    name: name!,
    created: createdAt(object),
    ...(deletionTimestamp ? { phase: 'deleting', reason: null } : state)
  };
}
