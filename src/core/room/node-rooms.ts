import type { V1Node, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { hasEnded } from '../kubernetes/objects';
import { type Amounts, entriesOf, left, ONE, sum, toAmounts } from './amounts';
import { hasLabels, meetsAffinity } from './node-match';
import type { IPlacing } from './placement';
import { type ISizedPod, podCost, sizePod } from './pod-cost';

export interface INodeRoom {
  node: V1Node;
  size: Amounts;
  free: Amounts;
  pods: V1Pod[];
}

export interface IPodsToPlace extends IPlacing<INodeRoom> {
  spec: V1PodSpec;
}

/** Without pods, every node counts as empty. */
export function nodeRooms(nodes: V1Node[], pods: V1Pod[] = []): INodeRoom[] {
  const byNode = new Map(nodes.map(node => [node.metadata?.name, [] as V1Pod[]]));
  for (const pod of pods.filter(pod => !hasEnded(pod))) {
    byNode.get(pod.spec?.nodeName)?.push(pod);
  }
  return nodes.map(node => {
    const size = toAmounts(node.status?.allocatable);
    const own = byNode.get(node.metadata?.name)!;
    const used = sum(...own.map(pod => reserved(sizePod(pod.spec!))));
    const free = Object.fromEntries(
      entriesOf(size).map(([name, all]) => [name, left(all, used[name])])
    );
    return { node, size, free, pods: own };
  });
}

export function reserved(pod: ISizedPod): Amounts {
  return { ...podCost(pod).requests, pods: ONE };
}

/** The nodes that the pod's selector and affinity allow. */
export function chosen(rooms: INodeRoom[], spec: V1PodSpec): INodeRoom[] {
  return rooms.filter(
    ({ node }) => hasLabels(node, spec.nodeSelector) && meetsAffinity(node, spec)
  );
}
