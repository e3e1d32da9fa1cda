import React from 'react';
import { type BurstTarget, SECRET_PREFIX } from '../../contract/burst';
import { SlipwayError } from '../../contract/errors';
import { isActive } from '../../core/runs/state';
import { confirm, showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { SelectField } from '../common/select-field';
import { useTrans } from '../common/view';
import { connectCluster } from '../connection/connect-dialog';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { TargetOptions } from './choice';
import { useBurstTargets } from './hooks';
import { showTargetDialog } from './target-dialog';

export function showTargets({ burst, lab }: Workbench, unfolded?: string): void {
  lab.app.shell.activateById(WidgetIDs.sidebar);
  burst.update({ open: true, ...(unfolded && { unfolded }) });
}

export async function addTarget(workbench: Workbench, proposed = ''): Promise<string | undefined> {
  const { client } = workbench;
  // The Secret needs a namespace to lie in.
  let connection = await client.call('connection', {});
  if (!connection.chosen && (await connectCluster(workbench))) {
    connection = await client.call('connection', {});
  }
  const name = connection.chosen
    ? await showTargetDialog(workbench, connection, { proposed })
    : undefined;
  if (name) {
    showTargets(workbench);
  }
  return name;
}

export async function editTarget(workbench: Workbench, name?: string): Promise<void> {
  const { client, lab } = workbench;
  const target = await pick(workbench, name, lab.trans.__('Edit a burst target'), isSecret);
  if (target) {
    await showTargetDialog(workbench, await client.call('connection', {}), { edited: target });
  }
}

export async function testTarget(workbench: Workbench, name?: string): Promise<void> {
  const target = await pick(workbench, name, workbench.lab.trans.__('Test a burst target'));
  if (target) {
    showTargets(workbench, target.name);
    await workbench.burst.test(target.name);
  }
}

export async function removeTarget(workbench: Workbench, given?: string): Promise<void> {
  const { client, burst, runs, lab } = workbench;
  const { trans } = lab;
  const { name } =
    (await pick(workbench, given, trans.__('Remove a burst target'), isSecret)) ?? {};
  if (!name) {
    return;
  }
  const using = [...(runs.state.runs?.values() ?? [])].filter(
    ({ state, steps }) => isActive(state) && steps.some(step => step.burst === name)
  ).length;
  const body = [
    trans.__(
      'Its Secret %1 is deleted, with the token and keys in it. Runs, schedules and pipelines that name it then fail, for everyone in the namespace.',
      name.replace(SECRET_PREFIX, '')
    ),
    using > 0 &&
      trans._n('%1 active run of yours uses it.', '%1 active runs of yours use it.', using)
  ];
  const title = trans.__('Remove the burst target %1?', name);
  if (await confirm(title, body.filter(Boolean).join(' '), trans.__('Remove'), trans.__('Keep'))) {
    await withProgress(trans.__('Removing %1…', name), client.call('removeTarget', { name }));
    await burst.changed(name);
  }
}

/** Run the current notebook on a target, and return the run's id. */
export async function runOnTarget(workbench: Workbench, name?: string): Promise<unknown> {
  const { app, trans } = workbench.lab;
  const target = await pick(workbench, name, trans.__('Run on a burst target'));
  return target && app.commands.execute(CommandIDs.runNotebook, { target: target.name });
}

function isSecret({ source }: BurstTarget): boolean {
  return source === 'secret';
}

/** The target with this name, or else the one that the user chooses. */
async function pick(
  workbench: Workbench,
  name: string | undefined,
  title: string,
  suits: (target: BurstTarget) => boolean = () => true
): Promise<BurstTarget | undefined> {
  const { burst, connection, lab } = workbench;
  const { trans } = lab;
  await withProgress(trans.__('Reading the burst targets…'), burst.read());
  const { list, problem } = burst.state;
  const targets = list?.targets.filter(suits) ?? [];
  const named = (wanted: string) => targets.find(target => target === burst.find(wanted));
  if (name === undefined ? targets.length === 0 : !named(name)) {
    const refusal =
      name === undefined
        ? trans.__('There is no burst target for that yet; add one first.')
        : burst.find(name)
          ? trans.__('%1 is a context; change it in the kubeconfig.', name)
          : trans.__('There is no burst target %1; add it, or choose another.', name);
    throw new SlipwayError('not-found', (problem ?? list?.problem)?.message ?? refusal);
  }
  let chosen = name;
  if (chosen === undefined) {
    await showForm(workbench, {
      title,
      accept: trans.__('Continue'),
      focus: 'select',
      initial: { name: (named(connection.target) ?? targets[0]).name },
      fields: (values, change) => (
        <Choice value={values.name} offers={suits} onChange={next => change({ name: next })} />
      ),
      submit: async values => void (chosen = values.name)
    });
  }
  return chosen === undefined ? undefined : burst.find(chosen);
}

interface IChoiceProps {
  value: string;
  offers(target: BurstTarget): boolean;
  onChange(name: string): void;
}

function Choice({ offers, ...field }: IChoiceProps) {
  const trans = useTrans();
  useBurstTargets([]);
  return (
    <SelectField label={trans.__('Burst target')} {...field}>
      <TargetOptions chosen={field.value} offers={offers} />
    </SelectField>
  );
}
