import type { KubernetesObject, V1PodTemplateSpec } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import type { Room } from '../../contract/training';
import { explainRefusal } from '../../core/kubernetes/events';
import type { IScalable } from '../../core/room/demand';
import { type KubernetesClient, KubernetesError, tolerating } from '../kubernetes/client';
import { roomFor } from '../targets/cluster/clearance';

/** A job's checks, for the pod that a controller would make: quota, LimitRanges, nodes and admission. */
export async function roomOfPods(
  client: KubernetesClient,
  name: string,
  template: V1PodTemplateSpec,
  scalable: IScalable
): Promise<Room> {
  const demand = { pods: [{ template, count: 1 }], objects: {} };
  return roomFor(client, { job: { metadata: { name } }, demand, scalable }).catch(
    (error: unknown) => {
      throw error instanceof KubernetesError && error.code === 'invalid'
        ? new SlipwayError('invalid', explainRefusal(error.detail))
        : error;
    }
  );
}

/** A server's and a TensorBoard's Service both take the bare name, and would fight over it. */
export async function requireFreeService(client: KubernetesClient, name: string): Promise<void> {
  const find = async (
    resource: 'services' | 'notebooks' | 'tensorboards' | 'statefulsets' | 'deployments'
  ) => tolerating([403], client.get<KubernetesObject>(resource, name));
  const found = await Promise.all(
    (['notebooks', 'tensorboards', 'services', 'statefulsets', 'deployments'] as const).map(find)
  );
  const { kind } = found.find(Boolean) ?? {};
  if (kind) {
    throw new SlipwayError(
      'conflict',
      `Name "${name}" is taken by a ${kind === 'Notebook' ? 'notebook server' : kind}; choose another.`
    );
  }
}
