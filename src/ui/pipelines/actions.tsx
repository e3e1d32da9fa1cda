/** What the commands for Pipelines do, gathered so that it loads as one piece. */
import { Notification } from '@jupyterlab/apputils';
import React from 'react';
import { SlipwayError } from '../../contract/errors';
import { TextField } from '../common/controls';
import { confirm, showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';

export { showPodDefault, signIn, signOut } from './credentials';
export { runPipelineAgain, startNewestVersion } from './start';

export function createExperiment(workbench: Workbench): Promise<boolean> {
  const { client, pipelines, lab } = workbench;
  const { trans } = lab;
  return showForm(workbench, {
    title: trans.__('New experiment'),
    accept: trans.__('Create'),
    initial: { name: '', description: '' },
    focus: 'input',
    fields: ({ name, description }, change) => (
      <>
        <TextField
          label={trans.__('Name')}
          value={name}
          onChange={text => change({ name: text })}
        />
        <TextField
          label={trans.__('Description')}
          hint={trans.__('optional')}
          value={description}
          onChange={text => change({ description: text })}
        />
      </>
    ),
    async submit(values) {
      if (!values.name.trim()) {
        throw new SlipwayError('invalid', trans.__('The experiment has no name; give it one.'));
      }
      await withProgress(
        trans.__('Creating the experiment…'),
        client.call('createExperiment', values)
      );
      pipelines.changed();
      await lab.app.commands.execute(CommandIDs.browsePipelines, { tab: 'experiments' });
    }
  });
}

export async function cancelRun({ client, pipelines, lab }: Workbench, id: string): Promise<void> {
  const { trans } = lab;
  const { name } = await client.call('pipelineRun', { id });
  const body = trans.__("%1 stops where it is. It may be somebody else's run.", name);
  const title = trans.__('Cancel this run?');
  if (await confirm(title, body, trans.__('Cancel run'), trans.__('Keep running'))) {
    const cancelling = client.call('terminatePipelineRun', { id });
    await withProgress(trans.__('Cancelling the run…'), cancelling);
    pipelines.changed();
  }
}

export async function retryRun({ client, pipelines, lab }: Workbench, id: string): Promise<void> {
  const { trans } = lab;
  const body = trans.__(
    'The steps that did not succeed run again in this same run. Their pods are deleted, and the logs in them.'
  );
  if (await confirm(trans.__('Retry this run?'), body, trans.__('Retry'), trans.__('Leave it'))) {
    await withProgress(trans.__('Retrying the run…'), client.call('retryPipelineRun', { id }));
    pipelines.changed();
  }
}

/** It does not ask, since the notice offers to undo it. */
export async function archiveRun({ client, pipelines, lab }: Workbench, id: string): Promise<void> {
  const { app, trans } = lab;
  const { name } = await client.call('archivePipelineRun', { id });
  pipelines.changed();
  const callback = () => void app.commands.execute(CommandIDs.restorePipelineRun, { id });
  Notification.info(trans.__('%1 was archived.', name), {
    actions: [{ label: trans.__('Undo'), callback }],
    autoClose: 6000
  });
}

export async function restoreRun({ client, pipelines }: Workbench, id: string): Promise<void> {
  await client.call('unarchivePipelineRun', { id });
  pipelines.changed();
}
