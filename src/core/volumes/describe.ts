import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import type { Managed } from '../../contract/managed';
import type { Volume, VolumeUser } from '../../contract/volumes';
import { listed } from '../format';
import { clause } from '../kubernetes/clause';
import { parseQuantity } from '../kubernetes/quantity';
import { type ISeen, summarise } from '../managed/kind';
import { PROVISIONER } from './kind';

type Seen = ISeen<V1PersistentVolumeClaim>;

export function describeVolume(seen: Seen, users: VolumeUser[]): Volume {
  const { metadata, spec, status } = seen.object;
  const asked = spec?.resources?.requests?.storage ?? '';
  const size = status?.capacity?.storage ?? asked;
  const accessModes = spec?.accessModes ?? [];
  const isBound = status?.phase === 'Bound';
  const growingTo = (parseQuantity(asked) ?? 0) > (parseQuantity(size) ?? 0) ? asked : null;
  const holders = seen.pods.map(pod => pod.metadata!.name!);
  return {
    ...summarise(seen.object, stateOf(seen, growingTo)),
    ...(metadata?.deletionTimestamp &&
      holders.length && {
        reason: `It goes when the pods that name it are gone, finished ones too: ${listed(holders)}.`
      }),
    size,
    growingTo,
    accessModes,
    storageClass: spec?.storageClassName ?? null,
    isBound,
    isShareable: accessModes.includes('ReadWriteMany') || accessModes.join() === 'ReadOnlyMany',
    isCopyable: isBound && /csi|longhorn|portworx/.test(metadata?.annotations?.[PROVISIONER] ?? ''),
    users
  };
}

function stateOf(
  { object, events }: Seen,
  growingTo: string | null
): Pick<Managed, 'phase' | 'reason'> {
  const { phase, conditions = [] } = object.status ?? {};
  if (phase === 'Lost') {
    return {
      phase: 'failed',
      reason: 'The storage behind it is gone; ask an admin to restore it, or delete the volume.'
    };
  }
  const last = events.findLast(({ aboutKind }) => aboutKind === 'PersistentVolumeClaim');
  if (phase === 'Bound') {
    const awaitsMount = conditions.some(({ type }) => type === 'FileSystemResizePending');
    const reason = awaitsMount
      ? `It gets its ${growingTo} when it is next mounted; stop and start what uses it.`
      : last?.reason === 'VolumeResizeFailed'
        ? `It cannot grow to ${growingTo} (${clause(last.message)}); ask an admin.`
        : `It is growing to ${growingTo}.`;
    return { phase: 'ready', reason: growingTo && reason };
  }
  if (last?.reason === 'WaitForFirstConsumer') {
    return { phase: 'ready', reason: 'It gets its storage when something first mounts it.' };
  }
  return { phase: 'starting', reason: last ? explainUnbound(object, last) : null };
}

function explainUnbound(
  { spec }: V1PersistentVolumeClaim,
  { reason, message, warning }: Seen['events'][number]
): string | null {
  if (/storageclass.* not found/.test(message)) {
    return `The cluster has no storage class "${spec?.storageClassName}"; delete the volume, and create it with another.`;
  }
  if (reason === 'FailedBinding' && !spec?.storageClassName) {
    return 'The cluster has no default storage class and no free storage; delete the volume and name a class, or ask an admin.';
  }
  if (reason === 'ExternalProvisioning') {
    return `It waits for the provisioner of the storage class "${spec?.storageClassName}".`;
  }
  return warning
    ? `It gets no storage (${clause(message)}); try another class or access mode.`
    : null;
}
