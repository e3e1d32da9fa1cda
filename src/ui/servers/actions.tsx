import { Dialog } from '@jupyterlab/apputils';
import React from 'react';
import type { Server } from '../../contract/servers';
import { serverPath } from '../../core/servers/types';
import { confirm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { showViewDialog } from '../common/view-dialog';
import { requireItem } from '../managed/guards';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { readServers } from './labels';

const LOCAL_PORT = 8899;

export async function findServer({ client, lab }: Workbench, name: string): Promise<Server> {
  return requireItem(lab.trans, await readServers(client), name);
}

export async function connectServer(workbench: Workbench, name: string): Promise<void> {
  const { app, trans } = workbench.lab;
  const { url, type } = await findServer(workbench, name);
  if (url) {
    window.open(url, '_blank', 'noopener');
    return;
  }
  const { namespace } = workbench.connection.state.connection!.chosen!;
  const path = type === 'vscode' || type === 'rstudio' ? '/' : serverPath(namespace, name);
  const { button } = await showViewDialog({
    title: trans.__('Connect to %1', name),
    body: (
      <div className="jp-slipway-Form">
        <p>
          {trans.__("Kubeflow's address is not known here. Set it in Slipway's settings, or run:")}
        </p>
        <code>{`kubectl --namespace ${namespace} port-forward service/${name} ${LOCAL_PORT}:80`}</code>
        <p>{trans.__('Then open:')}</p>
        <code>{`http://localhost:${LOCAL_PORT}${path}`}</code>
      </div>
    ),
    buttons: [
      Dialog.cancelButton({ label: trans.__('Close') }),
      Dialog.okButton({ label: trans.__('Settings') })
    ]
  });
  if (button.accept) {
    await app.commands.execute(CommandIDs.openSettings);
  }
}

export async function startServer({ client, lab }: Workbench, name: string): Promise<void> {
  await withProgress(lab.trans.__('Starting %1…', name), client.call('startServer', { name }));
}

/** What the user should know of whose server it is. */
export function whoseLabel(
  { lab: { trans } }: Workbench,
  server: Pick<Server, 'name' | 'isSelf' | 'creator'>
) {
  const { name, isSelf, creator } = server;
  if (isSelf) {
    return trans.__(
      '%1 is the server that you are working in. This page will stop answering, and runs that it conducts will pause; save your work first.',
      name
    );
  }
  return creator
    ? trans.__('%1 was created by %2.', name, creator)
    : trans.__("%1 may be somebody else's.", name);
}

export async function stopServer(workbench: Workbench, name: string): Promise<boolean> {
  const { client, lab } = workbench;
  const { trans } = lab;
  const server = await findServer(workbench, name);
  const body = [
    whoseLabel(workbench, server),
    trans.__('Its kernels end, and what is not saved on its volumes is lost.'),
    server.isSelf && trans.__("Kubeflow's Notebooks page starts it again.")
  ];
  const [title, accept] = server.isSelf
    ? [trans.__('Stop the server that you are in?'), trans.__('Stop this server')]
    : [trans.__('Stop %1?', name), trans.__('Stop')];
  if (!(await confirm(title, body.filter(Boolean).join(' '), accept, trans.__('Leave it')))) {
    return false;
  }
  await withProgress(trans.__('Stopping %1…', name), client.call('stopServer', { name }));
  return true;
}

export async function deleteServer(workbench: Workbench, name: string): Promise<boolean> {
  const { client, lab } = workbench;
  const { trans } = lab;
  const server = await findServer(workbench, name);
  const volumes = [...new Set(server.volumes.map(volume => volume.name))];
  const body = [
    whoseLabel(workbench, server),
    trans.__('Its kernels end, and what is not saved on its volumes is lost.'),
    volumes.length > 0 && trans.__('These volumes stay: %1.', volumes.join(', ')),
    trans.__('This cannot be undone.')
  ];
  const [title, accept] = server.isSelf
    ? [trans.__('Delete the server that you are in?'), trans.__('Delete this server')]
    : [trans.__('Delete %1?', name), trans.__('Delete server')];
  if (!(await confirm(title, body.filter(Boolean).join(' '), accept, trans.__('Keep it')))) {
    return false;
  }
  await withProgress(trans.__('Deleting %1…', name), client.call('deleteServer', { name }));
  return true;
}
