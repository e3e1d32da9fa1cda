import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import { claimsOf } from '../kubernetes/objects';
import type { IManagedKind } from '../managed/kind';
import { slimMetadata } from '../resources/slim';

export const PROVISIONER = 'volume.kubernetes.io/storage-provisioner';

export const VOLUME: IManagedKind = {
  id: 'volume',
  title: 'PersistentVolumeClaim',
  noun: 'volume',
  controller: "the storage class's provisioner",
  relatives: ['notebook', 'tensorboard'],
  hasPod: (name, { spec }) => claimsOf(spec).includes(name),
  slim: ({ metadata, spec, status }: V1PersistentVolumeClaim) => ({
    metadata: slimMetadata(metadata, [PROVISIONER]),
    spec,
    status
  })
};
