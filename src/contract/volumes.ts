import * as z from 'zod';
import { Managed, managedList, Named } from './managed';
import { Nothing, operation } from './operation';
import { Owner } from './resources';

export const AccessMode = z.enum([
  'ReadWriteOnce',
  'ReadWriteMany',
  'ReadOnlyMany',
  'ReadWriteOncePod'
]);
export type AccessMode = z.infer<typeof AccessMode>;

export const NewVolume = z.object({
  name: z.string().trim().default(''),
  size: z.string().trim().default(''),
  accessMode: AccessMode.default('ReadWriteOnce'),
  /** Empty for the cluster's default. */
  storageClass: z.string().trim().default('')
});
export type NewVolume = z.infer<typeof NewVolume>;

/** One that is not active is stopped or has no pod now, and mounts the volume once it has one. */
export const VolumeUser = Owner.extend({ isActive: z.boolean() });
export type VolumeUser = z.infer<typeof VolumeUser>;

export const Volume = Managed.extend({
  /** What it has, or until it is bound what it asks for. */
  size: z.string(),
  growingTo: z.string().nullable(),
  accessModes: z.array(z.string()),
  storageClass: z.string().nullable(),
  isBound: z.boolean(),
  /** Pods on several nodes can mount it. */
  isShareable: z.boolean(),
  /** A CSI driver made it. Other provisioners ignore a request for a copy. */
  isCopyable: z.boolean(),
  users: z.array(VolumeUser)
});
export type Volume = z.infer<typeof Volume>;

export const volumeOperations = {
  volumes: operation('GET', 'volumes', Nothing, managedList(Volume)),
  /** Those that the account can see: all, or else those of the namespace's volumes. */
  storageClasses: operation('GET', 'storage-classes', Nothing, z.array(z.string())),
  createVolume: operation('POST', 'volumes', NewVolume, Nothing),
  growVolume: operation(
    'POST',
    'volumes/:name/grow',
    Named.extend({ size: z.string().trim() }),
    Nothing
  ),
  deleteVolume: operation('DELETE', 'volumes/:name', Named, Nothing)
};
