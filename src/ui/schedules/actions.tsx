import { Dialog, Notification } from '@jupyterlab/apputils';
import { UUID } from '@lumino/coreutils';
import React from 'react';
import { DEFAULT_EXPERIMENT } from '../../contract/pipelines';
import type { Schedule } from '../../contract/schedules';
import { notebookName } from '../../core/format';
import { kaleExperiment } from '../../core/kale/experiment';
import { confirm, showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { View } from '../common/view';
import { showViewDialog } from '../common/view-dialog';
import { connectCluster } from '../connection/connect-dialog';
import { readDocument } from '../pipeline/document';
import { consentsForCluster, planWithConsent } from '../secrets/consent';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { cronOf } from './choices';
import { Details } from './details';
import { type IScheduleChoices, ScheduleForm } from './form';
import { browserZone, momentLabel } from './labels';

const NOTICE_MS = 8000;

/** Returns the schedule's id, unless the user thinks better of it. */
export async function scheduleNotebook(
  workbench: Workbench,
  file: string
): Promise<string | undefined> {
  const { client, connection, lab } = workbench;
  const { trans } = lab;
  const { state } = connection.state.connection ?? (await client.call('wake', {}));
  if (state === 'none' && !(await connectCluster(workbench))) {
    return undefined;
  }
  const notebook = await readDocument(lab, file);
  const planned = await planWithConsent(workbench, { path: file, notebook, target: 'cluster' });
  if (!planned) {
    return undefined;
  }
  const { preview, request } = planned;
  const { path } = request;
  const usual = kaleExperiment(notebook) || DEFAULT_EXPERIMENT;
  const subject = { path, notebook, parameters: preview.parameters, experiment: usual };
  // Only the same choices share a request id: a try that got no answer may have been carried out.
  const requestIds = new Map<IScheduleChoices, string>();
  let id: string | undefined;
  await showForm<IScheduleChoices>(workbench, {
    title: trans.__('Schedule %1', notebookName(path)),
    accept: trans.__('Schedule'),
    focus: 'select',
    initial: {
      every: 'day',
      minute: '0',
      time: '06:00',
      weekdays: [1],
      cron: '',
      zone: browserZone(),
      engine: 'auto',
      experiment: '',
      typed: request.parameters ?? {}
    },
    fields: (choices, change) => (
      <ScheduleForm subject={subject} choices={choices} onChange={change} />
    ),
    async submit(choices) {
      const { zone, engine, typed: parameters, experiment } = choices;
      requestIds.set(choices, requestIds.get(choices) ?? UUID.uuid4());
      const creating = client.call('createSchedule', {
        path,
        notebook,
        parameters,
        engine,
        cron: cronOf(trans, choices),
        zone,
        experiment: experiment.trim() || usual,
        requestId: requestIds.get(choices)!
      });
      const schedule = await changing(workbench, trans.__('Storing the code and files…'), creating);
      id = schedule.id;
      announce(workbench, trans.__('%1 is scheduled.', schedule.name), schedule);
      void lab.app.commands.execute(CommandIDs.showSchedules);
    }
  });
  return id;
}

export async function openSchedule(workbench: Workbench, schedule: Schedule): Promise<void> {
  const { trans } = workbench.lab;
  const offers = [
    schedule.drift !== 0 && { label: trans.__('Realign'), act: realignSchedule },
    schedule.own?.path && { label: trans.__('Update from notebook'), act: updateSchedule }
  ].flatMap(offer => offer || []);
  const { button } = await showViewDialog({
    title: trans.__('Schedule of %1', schedule.name),
    body: new View(workbench, <Details schedule={schedule} />),
    defaultButton: 0,
    buttons: [
      Dialog.cancelButton({ label: trans.__('Close') }),
      ...offers.map(({ label }) => Dialog.okButton({ label }))
    ]
  });
  await offers.find(({ label }) => label === button.label)?.act(workbench, schedule, false);
}

export function enableSchedule(workbench: Workbench, schedule: Schedule): Promise<void> {
  return setEnabled(workbench, schedule, true);
}

export function disableSchedule(workbench: Workbench, schedule: Schedule): Promise<void> {
  return setEnabled(workbench, schedule, false);
}

async function setEnabled(workbench: Workbench, { id, name, own }: Schedule, enabled: boolean) {
  const { trans } = workbench.lab;
  const [title, effect, accept] = enabled
    ? [
        trans.__('Enable this schedule?'),
        trans.__('Pipelines may at once make up for the times that it has missed.'),
        trans.__('Enable')
      ]
    : [
        trans.__('Disable this schedule?'),
        trans.__('It starts no runs until it is enabled again.'),
        trans.__('Disable')
      ];
  const question = `${whose(workbench, name)} ${effect}`;
  if (own || (await confirm(title, question, accept, trans.__('Leave it')))) {
    const work = workbench.client.call(enabled ? 'enableSchedule' : 'disableSchedule', { id });
    await changing(workbench, trans.__('Changing the schedule…'), work);
  }
}

export async function updateSchedule(
  workbench: Workbench,
  { id, name, own }: Schedule,
  asks = true
): Promise<void> {
  const { client, lab } = workbench;
  const { trans } = lab;
  // Without a notebook the gateway says why it cannot.
  const path = own?.path;
  const question = trans.__(
    'Its next runs get the code, files and compute that %1 has now. Its times and the values that you set stay.',
    path
  );
  const [title, accept] = [trans.__('Update from notebook?'), trans.__('Update')];
  if (asks && path && !(await confirm(title, question, accept, trans.__('Leave it')))) {
    return;
  }
  const notebook = path ? await readDocument(lab, path) : undefined;
  if (path && !(await consentsForCluster(workbench, { path, notebook }))) {
    return;
  }
  const work = client.call('updateSchedule', { id, notebook });
  const updated = await changing(workbench, trans.__('Storing the code and files…'), work);
  announce(workbench, trans.__('The schedule of %1 is updated.', name), updated);
  const news = updated.own!.notes.filter(note => !own!.notes.includes(note));
  news.forEach(note => Notification.warning(note, { autoClose: false }));
}

export async function realignSchedule(workbench: Workbench, { id, name }: Schedule): Promise<void> {
  const { trans } = workbench.lab;
  const work = workbench.client.call('realignSchedule', { id });
  const realigned = await changing(workbench, trans.__('Changing the schedule…'), work);
  announce(workbench, trans.__('The schedule of %1 is realigned.', name), realigned);
}

export async function deleteSchedule(
  workbench: Workbench,
  { id, name, own }: Schedule
): Promise<void> {
  const { trans } = workbench.lab;
  const effect = trans.__(
    '%1 will start no more runs. The runs that it has started stay. This cannot be undone.',
    name
  );
  const question = own ? effect : `${whose(workbench, name)} ${effect}`;
  const title = trans.__('Delete this schedule?');
  if (await confirm(title, question, trans.__('Delete'), trans.__('Keep it'))) {
    const work = workbench.client.call('deleteSchedule', { id });
    await changing(workbench, trans.__('Deleting the schedule…'), work);
  }
}

function whose({ lab: { trans } }: Workbench, name: string): string {
  return trans.__("%1 was not made with Slipway, and may be somebody else's.", name);
}

/** Even a change that fails may have done a part of its work. */
function changing<T>(workbench: Workbench, message: string, work: Promise<T>): Promise<T> {
  return withProgress(message, work).finally(() => workbench.schedules.changed());
}

function announce({ lab: { trans } }: Workbench, done: string, { next, own }: Schedule): void {
  const coming = next.length ? trans.__('Next run: %1.', momentLabel(next[0], own!.zone)) : '';
  Notification.success(`${done} ${coming}`.trim(), { autoClose: NOTICE_MS });
}
