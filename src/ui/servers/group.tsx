import React from 'react';
import { useTrans } from '../common/view';
import { Actions } from '../managed/actions';
import { ManagedGroup } from '../managed/group';
import { CommandIDs } from '../shell/ids';
import {
  activityLabel,
  cullLabel,
  readServers,
  serverActions,
  serverState,
  sizeLabel,
  typeLabel
} from './labels';

export function ServersGroup() {
  const trans = useTrans();
  return (
    <ManagedGroup
      kind="notebook"
      title={trans.__('Notebook servers')}
      read={readServers}
      empty={trans.__('There are no servers.')}
      open={CommandIDs.openServer}
      create={{
        label: trans.__('New server…'),
        command: CommandIDs.createServer,
        refused: trans.__('This account may not create servers here.')
      }}
      look={(server, may) => {
        const clone = server.isSelf &&
          may.create && { label: trans.__('Clone with a GPU…'), command: CommandIDs.cloneServer };
        return {
          state: serverState(trans, server),
          isFlagged: server.isIdle,
          facts: [
            server.isSelf ? trans.__('This server') : typeLabel(trans, server.type),
            sizeLabel(trans, server),
            activityLabel(trans, server, Date.now()),
            cullLabel(trans, server, Date.now())
          ],
          actions: (
            <Actions
              asLinks
              name={server.name}
              actions={[...serverActions(trans, server, may), clone]}
            />
          )
        };
      }}
    />
  );
}
