import type { V1PersistentVolumeClaim, V1Pod } from '@kubernetes/client-node';
import type { ClaimRequest } from '../../contract/connection';
import { ourLabels } from './names';
import { claimMount, type IPodSetting, MOUNTS, runnerPod } from './pod';

/** The claim that the panel offers to create. It is found again by this name. */
export const STORE_CLAIM = 'slipway-store';
export const PORTER_PORT = 8642;
const PORTER_IDLE_SECONDS = 300;

export function storeClaim({
  size,
  accessMode,
  storageClass
}: ClaimRequest): V1PersistentVolumeClaim {
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: STORE_CLAIM, labels: ourLabels('store') },
    spec: {
      accessModes: [accessMode],
      resources: { requests: { storage: size } },
      ...(storageClass && { storageClassName: storageClass })
    }
  };
}

/** The pod through which a gateway reads and writes a claim that it does not mount. */
export function porterPod(name: string, claim: string, setting: IPodSetting): V1Pod {
  const { metadata, spec } = runnerPod(
    setting,
    ourLabels('porter'),
    {
      args: ['porter', MOUNTS.store, String(PORTER_PORT), String(PORTER_IDLE_SECONDS)],
      resources: {
        requests: { cpu: '100m', memory: '128Mi' },
        limits: { cpu: '500m', memory: '256Mi' }
      }
    },
    [claimMount(claim, MOUNTS.store)]
  );
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...metadata, name },
    spec: { ...spec, automountServiceAccountToken: false, terminationGracePeriodSeconds: 1 }
  };
}
