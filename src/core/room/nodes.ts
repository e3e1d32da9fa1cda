import { barringTaints, outage } from './node-match';
import {
  fullMessage,
  outageMessage,
  taintMessage,
  tooLargeMessage,
  unmatchedMessage
} from './node-messages';
import { chosen, type INodeRoom, reserved } from './node-rooms';
import { type IObstacle, never } from './obstacle';
import { findMisfit } from './placement';
import type { IPodGroup } from './pod-cost';

/** `home` is the job's namespace. */
export function nodeObstacle(
  groups: IPodGroup[],
  rooms: INodeRoom[],
  home: string
): IObstacle | null {
  const placings = groups.map(({ pod, count }) => ({
    spec: pod.spec,
    cost: reserved(pod),
    count,
    nodes: chosen(rooms, pod.spec).filter(({ node }) => !barringTaints(node, pod.spec).length)
  }));
  const homeless = placings.find(({ nodes }) => nodes.length === 0);
  if (homeless) {
    return never(
      () => taintMessage(placings, homeless, rooms) ?? unmatchedMessage(homeless.spec, rooms)
    );
  }
  const tooLarge = findMisfit(placings, ({ size }) => size);
  if (tooLarge) {
    return never(() => {
      const taints = placings.map(placing => taintMessage(placings, placing, rooms)).find(Boolean);
      return taints ?? tooLargeMessage(tooLarge, tooLarge.nodes.length < rooms.length);
    });
  }
  const inService = placings.map(placing => ({
    ...placing,
    nodes: placing.nodes.filter(({ node }) => !outage(node, placing.spec))
  }));
  if (findMisfit(inService, ({ size }) => size)) {
    return { verdict: 'busy', explain: () => outageMessage(placings) };
  }
  const full = findMisfit(inService, ({ free }) => free);
  return full && { verdict: 'busy', explain: () => fullMessage(full, home) };
}
