import type { Widget } from '@lumino/widgets';
import React from 'react';
import type { Volume } from '../../contract/volumes';
import { Facts } from '../common/facts';
import { useTrans, View } from '../common/view';
import { Actions } from '../managed/actions';
import { useManaged } from '../managed/hooks';
import { ManagedPage } from '../managed/page';
import { OwnerName } from '../resources/owners';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { accessLabel, readVolumes, userKindLabel, volumeState } from './labels';

export function createVolumePage(workbench: Workbench, name: string): Widget {
  return new View(workbench, <VolumePage name={name} />);
}

function VolumePage({ name }: { name: string }) {
  const trans = useTrans();
  const shown = useManaged('volume', readVolumes, name);
  return (
    <ManagedPage
      kind="volume"
      aside={trans.__('Volume')}
      {...{ name, shown }}
      look={volume => {
        const { change = false, remove = false } = (volume.phase !== 'deleting' && shown.may) || {};
        const actions = [
          change && volume.isBound && { label: trans.__('Grow…'), command: CommandIDs.growVolume },
          remove &&
            volume.users.length === 0 && {
              label: trans.__('Delete…'),
              command: CommandIDs.deleteVolume
            }
        ];
        return {
          state: volumeState(trans, volume),
          facts: [volume.size],
          buttons: <Actions {...{ name, actions }} />,
          tabs: [
            { key: 'details', label: trans.__('Details'), content: <Details volume={volume} /> }
          ],
          isPodless: true
        };
      }}
    />
  );
}

function Details({ volume: { size, accessModes, storageClass, users } }: { volume: Volume }) {
  const trans = useTrans();
  const mounters = users.length ? (
    <>
      {users.map(user => (
        <div key={`${user.title}/${user.name}`}>
          <OwnerName owner={user} />{' '}
          <span className="jp-slipway-Muted">{userKindLabel(trans, user)}</span>
        </div>
      ))}
      <div className="jp-slipway-Muted">{trans.__('It cannot be deleted while it is in use.')}</div>
    </>
  ) : (
    trans.__('Nothing')
  );
  return (
    <Facts
      rows={[
        [trans.__('Size'), size],
        [trans.__('Access'), accessModes.map(mode => accessLabel(trans, mode)).join(', ')],
        [trans.__('Storage class'), storageClass],
        [trans.__('Mounted by'), mounters]
      ]}
    />
  );
}
