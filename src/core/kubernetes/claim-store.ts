import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import type { ClaimRequest } from '../../contract/connection';
import { ourLabels } from './names';

/** The claim that the panel offers to create. It is found again by this name. */
export const STORE_CLAIM = 'slipway-store';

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
