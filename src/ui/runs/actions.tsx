import { Dialog, Notification } from '@jupyterlab/apputils';
import React from 'react';
import type { RunSummary } from '../../contract/runs';
import { confirm } from '../common/dialogs';
import { startOnce } from '../common/once';
import { withProgress } from '../common/progress';
import { showViewDialog } from '../common/view-dialog';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { isResumable } from './resumable';

export async function showStarted(
  { runs, pipelines, lab }: Workbench,
  run: RunSummary
): Promise<string> {
  runs.add(run);
  if (run.pipelineRun) {
    pipelines.changed();
  }
  await lab.app.commands.execute(CommandIDs.openRun, { id: run.id });
  return run.id;
}

export function runAgain(
  workbench: Workbench,
  id: string,
  withoutDeploy = false
): Promise<string | undefined> {
  const { client, lab } = workbench;
  // Not keyed by run: the second click of a double click may land on the new run's own button.
  return startOnce('again', async requestId => {
    const started = client.call('runAgain', { id, requestId, withoutDeploy });
    return showStarted(workbench, await withProgress(lab.trans.__('Starting the run…'), started));
  });
}

export function resumeRun(workbench: Workbench, id: string): Promise<string | undefined> {
  const { client, lab } = workbench;
  return startOnce(`resume:${id}`, async requestId => {
    const resumed = client.call('resume', { id, requestId });
    return showStarted(workbench, await withProgress(lab.trans.__('Resuming the run…'), resumed));
  });
}

/** What other tools call a retry: the steps that succeeded are kept, where there are any. */
export async function retryRun(workbench: Workbench, id: string): Promise<string | undefined> {
  const run = await workbench.client.call('run', { id });
  return (isResumable(run) ? resumeRun : runAgain)(workbench, id);
}

export async function suspendRun({ client, lab: { trans } }: Workbench, id: string): Promise<void> {
  const { training } = await client.call('run', { id });
  const body =
    training?.checkpoints === ''
      ? trans.__(
          '%1 stops and frees its GPUs. It has no checkpoint folder, so when it is resumed its training begins again.',
          id
        )
      : trans.__(
          '%1 stops and frees its GPUs. When it is resumed its cells run again, and the training goes on from what it saved in its checkpoint folder (%2).',
          id,
          training?.checkpoints ?? trans.__('set in its step')
        );
  const title = trans.__('Suspend this run?');
  if (await confirm(title, body, trans.__('Suspend run'), trans.__('Keep running'))) {
    await withProgress(trans.__('Suspending the run…'), client.call('suspend', { id }));
  }
}

export async function cancelRun({ client, lab: { trans } }: Workbench, id: string): Promise<void> {
  const body = trans.__('%1 stops where it is. Its log and the files it has written are kept.', id);
  if (
    await confirm(
      trans.__('Cancel this run?'),
      body,
      trans.__('Cancel run'),
      trans.__('Keep running')
    )
  ) {
    await client.call('cancel', { id });
  }
}

export async function deleteRun(
  { client, runs, lab: { app, trans } }: Workbench,
  id: string
): Promise<void> {
  const body = trans.__(
    '%1 is removed with its log, and its files can no longer be brought here. This cannot be undone.',
    id
  );
  if (await confirm(trans.__('Delete this run?'), body, trans.__('Delete'), trans.__('Keep'))) {
    await withProgress(trans.__('Deleting the run…'), client.call('deleteRun', { id }));
    runs.apply({ type: 'removed', id });
    const pages = [WidgetIDs.run(id), WidgetIDs.executedNotebook(id)];
    [...app.shell.widgets('main')]
      .filter(widget => pages.includes(widget.id))
      .forEach(page => page.close());
  }
}

export async function bringFiles(
  { client, lab }: Workbench,
  id: string,
  names?: string[]
): Promise<void> {
  const { trans } = lab;
  const decided = { replace: [] as string[], skip: [] as string[] };
  const bring = () =>
    withProgress(trans.__('Bringing files…'), client.call('bringFiles', { id, names, ...decided }));
  let outcome = await bring();
  while (outcome.conflicts.length) {
    const { button } = await showViewDialog({
      title: trans._n('Replace %1 file?', 'Replace %1 files?', outcome.conflicts.length),
      body: (
        <FileList
          lead={trans.__("These exist beside the notebook and differ from the run's:")}
          lines={outcome.conflicts}
        />
      ),
      buttons: [
        Dialog.cancelButton(),
        Dialog.okButton({ label: trans.__('Keep mine') }),
        Dialog.warnButton({ label: trans.__('Replace') })
      ],
      defaultButton: 0
    });
    if (!button.accept) {
      return;
    }
    const list = button.displayType === 'warn' ? 'replace' : 'skip';
    decided[list] = decided[list].concat(outcome.conflicts);
    outcome = await bring();
  }

  const { folder, brought, identical, refused } = outcome;
  void lab.browsers?.tracker.currentWidget?.model.refresh();
  if (refused.length) {
    await showViewDialog({
      title: trans.__('Some files were not brought'),
      body: (
        <FileList
          lead={trans._n('%1 file was brought.', '%1 files were brought.', brought.length)}
          lines={refused.map(({ name, reason }) => `${name}: ${reason}`)}
        />
      ),
      buttons: [Dialog.okButton()]
    });
    return;
  }
  const message = brought.length
    ? trans._n('Brought %1 file to %2.', 'Brought %1 files to %2.', brought.length, `/${folder}`)
    : identical.length
      ? trans.__('The files are already here.')
      : trans.__('No files were brought.');
  Notification.success(message, { autoClose: 4000 });
}

function FileList({ lead, lines }: { lead: string; lines: string[] }) {
  return (
    <div className="jp-slipway-Form">
      <p>{lead}</p>
      <pre className="jp-slipway-FileList" tabIndex={0}>
        {lines.join('\n')}
      </pre>
    </div>
  );
}
