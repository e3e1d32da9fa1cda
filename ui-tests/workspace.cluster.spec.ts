import { expect } from '@playwright/test';
import { IMAGES, Profile } from '../tests/support/cluster';
import { podDefault } from '../tests/support/workspace';
import { test } from './lab';
import { fill, row, serverForm } from './workspace';

test('a volume, a server and a TensorBoard are created as the real CRDs take them', async ({
  start
}) => {
  const profile = await Profile.create();
  profile.apply(podDefault('access-data', 'Access to the data lake'));
  const lab = await start(profile.project({}));
  await lab.jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });

  await lab.execute('slipway:show-volumes');
  await lab.press(lab.sidebar, 'New volume…');
  await fill(lab.dialog, { 'Volume name': 'logs', Size: '2 GB' });
  await expect(lab.dialog).toContainText('Size "2 GB" is not a quantity; write it as 2Gi.');
  await fill(lab.dialog, { Size: '2Gi' });
  await lab.press(lab.dialog, 'Create');
  await expect(row(lab, 'volume', 'logs')).toContainText(/2Gi.*ReadWriteOnce/);

  await lab.execute('slipway:show-servers');
  await lab.press(lab.sidebar, 'New server…');
  const form = serverForm(lab);
  await fill(form, { Name: 'My lab', 'Custom image': IMAGES.notebook, GPUs: '1' });
  await expect(form).toContainText('use lower-case letters, digits and hyphens');
  await expect(form).toContainText('GPUs need a vendor');
  await expect(form.getByRole('button', { name: 'Create' })).toBeDisabled();
  await fill(form, { Name: 'my-lab', 'GPU vendor': 'NVIDIA' });
  await lab.press(form, 'Add a data volume');
  await fill(form.getByRole('group', { name: 'Data volume 1' }), {
    Volume: 'Existing',
    'Existing volume': 'logs'
  });
  await form.getByText('More').click();
  await form.getByLabel('Access to the data lake').check();
  await fill(form, { Language: 'French' });
  await expect(form).toContainText('It fits now.');
  await lab.press(form, 'Create');
  await expect(lab.runPage).toContainText('logs /home/jovyan/vol-1');
  const { metadata, spec } = profile.get('notebook', 'my-lab');
  expect(metadata.labels['access-data']).toBe('true');
  expect(spec.template.spec.containers[0]).toMatchObject({
    resources: { limits: { 'nvidia.com/gpu': '1' } },
    env: expect.arrayContaining([{ name: 'KF_LANG', value: 'fr' }])
  });
  await expect(row(lab, 'volume', 'my-lab-workspace')).toContainText('Mounted by my-lab');
  await lab.press(lab.runPage, 'Stop…');
  await lab.press(lab.dialog, 'Stop');
  await lab.expectState('stopped');

  await lab.palette('New TensorBoard…');
  await fill(lab.dialog, { Volume: 'logs', Folder: 'runs/first' });
  await lab.press(lab.dialog, 'Create');
  await expect(lab.runPage).toContainText('pvc://logs/runs/first');
  expect(profile.get('tensorboard', 'tensorboard').spec).toEqual({
    logspath: 'pvc://logs/runs/first'
  });
  profile.remove();
});
