import type { V1LimitRange, V1Pod, V1ResourceQuota } from '@kubernetes/client-node';
import type { Room } from '../../contract/training';
import { counted } from '../format';
import type { IDemand, IScalable, ISize } from './demand';
import { largestSize } from './largest';
import { containerDefaults, limitRangeObstacles } from './limit-ranges';
import type { INodeRoom } from './node-rooms';
import { nodeObstacle } from './nodes';
import type { IObstacle } from './obstacle';
import { type IPodGroup, sizePod } from './pod-cost';
import { quotaObstacles } from './quotas';

/** What is known of the place where a job would run. */
export interface IPlace {
  namespace: string;
  quotas: V1ResourceQuota[];
  limitRanges: V1LimitRange[];
  /** The priority class that a pod without one is given. */
  defaultPriority?: string;
  /** Null where nodes are not to be judged. */
  nodes: INodeRoom[] | null;
}

/** The job's pods as Kubernetes would admit them. */
export function admitted(
  { pods }: IDemand,
  place: Pick<IPlace, 'limitRanges' | 'defaultPriority'>
): IPodGroup[] {
  const defaults = containerDefaults(place.limitRanges);
  return pods
    .filter(({ count }) => count > 0)
    .map(({ template: { spec }, count }) => {
      const priorityClassName = spec!.priorityClassName || place.defaultPriority;
      return { pod: sizePod({ ...spec!, priorityClassName }, defaults), count };
    });
}

/** The one to tell the user of: what can never fit comes before what is busy. */
export function findObstacle(demand: IDemand, place: IPlace): IObstacle | null {
  const groups = admitted(demand, place);
  const onNodes = place.nodes && nodeObstacle(groups, place.nodes, place.namespace);
  const all = [
    ...groups.flatMap(({ pod }) => limitRangeObstacles(pod, place.limitRanges)),
    ...quotaObstacles(groups, demand.objects, place.quotas),
    ...(onNodes ? [onNodes] : [])
  ];
  return all.find(({ verdict }) => verdict === 'never') ?? all[0] ?? null;
}

/** `pods` are the namespace's, for naming who holds a quota. */
export function judgeRoom(job: IScalable, place: IPlace, pods: V1Pod[]): Omit<Room, 'unchecked'> {
  const obstacle = findObstacle(job.at(job.size), place);
  if (!obstacle) {
    return { verdict: 'fits', message: null, largest: null };
  }
  const largest = largestSize(job, size => !findObstacle(job.at(size), place));
  const offer = largest ? ` The largest size that fits now is ${sizeText(largest)}.` : '';
  return { verdict: obstacle.verdict, message: obstacle.explain(pods) + offer, largest };
}

function sizeText({ nodes, gpus }: ISize): string {
  const each = gpus ? ` with ${counted(gpus, 'GPU')}${nodes > 1 ? ' each' : ''}` : '';
  return counted(nodes, 'node') + each;
}
