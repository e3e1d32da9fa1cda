import type { IStoreAccess } from '../../core/kubernetes/step-pod';
import type { PipelinesVersion } from '../../core/pipelines/executor';
import { sketchStep } from '../../core/workloads/sketch';
import type { IHost } from '../host/host';
import { readSettings } from '../host/settings';
import type { ClusterTarget } from '../targets/cluster/cluster';
import type { IGround } from './layout';

export async function clusterGround(
  target: ClusterTarget,
  version: PipelinesVersion,
  access: IStoreAccess
): Promise<IGround> {
  const { relayImage } = await readSettings(target.host);
  return {
    version,
    // Slipway runs in it, so it has Node.js.
    relayImage: relayImage || ((await target.namespace.serverPod())?.container.image ?? null),
    podOf: launch => target.podOf(launch, access)
  };
}

/** A current Kubeflow, of which nothing is asked. */
export async function sketchedGround(
  host: IHost,
  runnerConfigMap: string,
  access: IStoreAccess
): Promise<IGround> {
  return {
    version: null,
    relayImage: (await readSettings(host)).relayImage || null,
    podOf: async launch => sketchStep(launch, runnerConfigMap, access).demand.pods[0].template
  };
}
