import type { TranslationBundle } from '@jupyterlab/translation';
import type { Volume, VolumeUser } from '../../contract/volumes';
import type { ReadList } from '../managed/hooks';
import { ownerKindLabel } from '../resources/labels';

export const readVolumes: ReadList<Volume> = client => client.call('volumes', {});

export function accessLabel(trans: TranslationBundle, mode: string): string {
  const labels: Record<string, string | undefined> = {
    ReadWriteOnce: trans.__('One node (ReadWriteOnce)'),
    ReadWriteMany: trans.__('Any node (ReadWriteMany)'),
    ReadOnlyMany: trans.__('Any node, read-only (ReadOnlyMany)'),
    ReadWriteOncePod: trans.__('One pod (ReadWriteOncePod)')
  };
  return labels[mode] ?? mode;
}

export function volumeState(
  trans: TranslationBundle,
  { phase, users }: Volume
): string | undefined {
  if (phase === 'ready') {
    return users.length ? trans.__('In use') : trans.__('Unused');
  }
  return phase === 'starting' ? trans.__('Waiting for storage') : undefined;
}

export function userKindLabel(trans: TranslationBundle, user: VolumeUser): string {
  const kind = ownerKindLabel(trans, user);
  return user.isActive ? kind : trans.__('%1, not running', kind);
}
