import type { Widget } from '@lumino/widgets';
import React from 'react';
import type { Server } from '../../contract/servers';
import { LinkButton } from '../common/controls';
import { Facts } from '../common/facts';
import { useTrans, useWorkbench, View } from '../common/view';
import { Actions } from '../managed/actions';
import { useManaged } from '../managed/hooks';
import { ManagedPage } from '../managed/page';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import {
  activityLabel,
  cullLabel,
  readServers,
  serverActions,
  serverState,
  sizeLabel,
  typeLabel
} from './labels';

export function createServerPage(workbench: Workbench, name: string): Widget {
  return new View(workbench, <ServerPage name={name} />);
}

function ServerPage({ name }: { name: string }) {
  const trans = useTrans();
  const shown = useManaged('notebook', readServers, name);
  return (
    <ManagedPage
      kind="notebook"
      aside={trans.__('Notebook server')}
      {...{ name, shown }}
      look={server => {
        const may = shown.may!;
        const actions = [
          ...serverActions(trans, server, may),
          may.create && { label: trans.__('Clone with a GPU…'), command: CommandIDs.cloneServer },
          may.remove && { label: trans.__('Delete…'), command: CommandIDs.deleteServer }
        ];
        return {
          state: serverState(trans, server),
          isFlagged: server.isIdle,
          facts: [server.isSelf && trans.__('This server'), typeLabel(trans, server.type)],
          buttons: <Actions {...{ name, actions }} />,
          tabs: [
            { key: 'details', label: trans.__('Details'), content: <Details server={server} /> }
          ]
        };
      }}
    />
  );
}

function Details({ server }: { server: Server }) {
  const { app, trans } = useWorkbench().lab;
  const volumes = server.volumes.map(({ name, path }) => (
    <div key={path}>
      <LinkButton onClick={() => app.commands.execute(CommandIDs.openVolume, { name })}>
        {name}
      </LinkButton>{' '}
      <span className="jp-slipway-Muted">{path}</span>
    </div>
  ));
  const now = Date.now();
  return (
    <Facts
      rows={[
        [trans.__('Image'), server.image],
        [trans.__('Size'), sizeLabel(trans, server)],
        [
          trans.__('Volumes'),
          volumes.length ? volumes : trans.__('None; its files are lost at each stop')
        ],
        [trans.__('Activity'), activityLabel(trans, server, now)],
        [trans.__('Culling'), cullLabel(trans, server, now)],
        [trans.__('Created by'), server.creator]
      ]}
    />
  );
}
