import React from 'react';
import { SlipwayError } from '../../contract/errors';
import { NewVolume, type Volume } from '../../contract/volumes';
import { STORE_CLAIM } from '../../core/kubernetes/claim-store';
import { growthProblem, volumeProblems } from '../../core/volumes/claim';
import { describeUsers } from '../../core/volumes/users';
import { TextField } from '../common/controls';
import { confirm, showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { requireItem, requireRight } from '../managed/guards';
import type { Workbench } from '../shell/workbench';
import { NewVolumeFields } from './fields';
import { readVolumes } from './labels';

export async function createVolume(workbench: Workbench): Promise<boolean> {
  const { client, workspace, lab } = workbench;
  const { trans } = lab;
  const list = await readVolumes(client);
  requireRight(list, 'create', trans.__('This account may not create volumes here.'));
  const storageClasses = await client.call('storageClasses', {});
  const taken = list.items.map(({ name }) => name);
  return showForm(workbench, {
    title: trans.__('New volume'),
    accept: trans.__('Create'),
    initial: NewVolume.parse({ size: '10Gi' }),
    focus: 'input',
    check: volume => Object.values(volumeProblems(volume, taken)).at(0),
    fields: (volume, onChange) => (
      <NewVolumeFields
        {...{ volume, storageClasses, onChange }}
        problems={{ ...volumeProblems(volume, taken), ...(!volume.name && { name: undefined }) }}
      />
    ),
    async submit(volume) {
      await withProgress(trans.__('Creating the volume…'), client.call('createVolume', volume));
      workspace.show('volume');
    }
  });
}

async function find({ client, lab }: Workbench, name: string): Promise<Volume> {
  return requireItem(lab.trans, await readVolumes(client), name);
}

export async function growVolume(workbench: Workbench, name: string): Promise<boolean> {
  const { trans } = workbench.lab;
  const volume = await find(workbench, name);
  return showForm(workbench, {
    title: trans.__('Grow %1', name),
    accept: trans.__('Grow'),
    initial: { size: '' },
    focus: 'input',
    check: ({ size }) => growthProblem(size, volume.size),
    fields: ({ size }, change) => (
      <TextField
        label={trans.__('New size')}
        help={trans.__('It has %1 now. A volume cannot shrink again.', volume.size)}
        problem={size ? growthProblem(size, volume.size) : undefined}
        value={size}
        onChange={typed => change({ size: typed.trim() })}
      />
    ),
    submit: async ({ size }) => void (await workbench.client.call('growVolume', { name, size }))
  });
}

export async function deleteVolume(workbench: Workbench, name: string): Promise<boolean> {
  const { client, connection, lab } = workbench;
  const { trans } = lab;
  const { users, size } = await find(workbench, name);
  if (users.length) {
    throw new SlipwayError(
      'conflict',
      trans.__('The volume "%1" is in use by %2; delete that first.', name, describeUsers(users))
    );
  }
  const isStore = name === STORE_CLAIM || connection.state.connection?.store === `pvc://${name}`;
  const body = [
    isStore && trans.__("It is Slipway's store, and holds all cluster runs and their artifacts."),
    trans.__('All files on this volume of %1 are lost. This cannot be undone.', size)
  ];
  const [title, accept] = [trans.__('Delete %1?', name), trans.__('Delete volume')];
  if (!(await confirm(title, body.filter(Boolean).join(' '), accept, trans.__('Keep it')))) {
    return false;
  }
  await withProgress(trans.__('Deleting %1…', name), client.call('deleteVolume', { name }));
  return true;
}
