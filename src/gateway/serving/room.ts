import type { V1Pod } from '@kubernetes/client-node';
import type { Room } from '../../contract/training';
import { isPredictor } from '../../core/serving/kind';
import { demandOf } from '../../core/serving/manifest';
import { type IService, isStopped } from '../../core/serving/service';
import type { KubernetesClient } from '../kubernetes/client';
import { findRoom } from '../targets/cluster/room';

export interface IVerdict {
  /** Null where it needs no new pod. */
  room: Room | null;
  notes: string[];
}

/** Whether the pods that it needs beside `pods` fit. A new version starts before an old one stops. */
export async function roomForService(
  client: KubernetesClient,
  service: IService,
  pods: V1Pod[],
  isNewVersion: boolean
): Promise<IVerdict> {
  const { minReplicas = 1, maxReplicas = 0 } = service.spec.predictor;
  const running = pods.filter(
    pod => isPredictor(pod) && pod.spec?.nodeName && !pod.metadata?.deletionTimestamp
  ).length;
  const needed = Math.max(minReplicas - running, isNewVersion ? 1 : 0);
  const ask = (count: number) => findRoom(client, demandOf(service, count));
  const [room, atMost] = isStopped(service)
    ? [null, null]
    : await Promise.all([
        needed > 0 ? ask(needed) : null,
        maxReplicas - running > needed ? ask(maxReplicas - running) : null
      ]);
  const notes = [
    atMost?.message && `There is no room now for all ${maxReplicas} replicas. ${atMost.message}`
  ].flatMap(note => note || []);
  const isBlockedByItself = room?.verdict === 'busy' && running > 0 && isNewVersion;
  const message = isBlockedByItself
    ? `A new version starts before the old one stops. ${room.message}`
    : room?.message;
  return { room: room && { ...room, message: message ?? null }, notes };
}
