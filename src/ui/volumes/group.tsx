import React from 'react';
import { useTrans } from '../common/view';
import { ManagedGroup } from '../managed/group';
import { CommandIDs } from '../shell/ids';
import { readVolumes, volumeState } from './labels';

export function VolumesGroup() {
  const trans = useTrans();
  return (
    <ManagedGroup
      kind="volume"
      title={trans.__('Volumes')}
      read={readVolumes}
      empty={trans.__('There are no volumes.')}
      open={CommandIDs.openVolume}
      create={{
        label: trans.__('New volume…'),
        command: CommandIDs.createVolume,
        refused: trans.__('This account may not create volumes here.')
      }}
      look={volume => ({
        state: volumeState(trans, volume),
        facts: [
          volume.size,
          volume.accessModes.join(', '),
          volume.users.length > 0 &&
            trans.__('Mounted by %1', volume.users.map(one => one.label ?? one.name).join(', '))
        ]
      })}
    />
  );
}
