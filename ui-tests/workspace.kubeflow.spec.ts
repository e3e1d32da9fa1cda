import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from '@playwright/test';
import { IMAGES, Profile } from '../tests/support/cluster';
import { cellWritingEvents, EVENT_FILE, eventBytes } from '../tests/support/event-files';
import { LAB_OPTIONS } from '../tests/support/jupyter';
import { notebook } from '../tests/support/notebooks';
import { Lab, test } from './lab';
import { fill, row, serverForm } from './workspace';

test.skip(
  !process.env.SLIPWAY_TEST_ADMIN_KUBECONFIG,
  'It needs a testbed cluster, and its admin in SLIPWAY_TEST_ADMIN_KUBECONFIG.'
);

let profile: Profile;
test.beforeEach(async () => {
  profile = await Profile.create();
  // The PodDefaults webhook looks for it.
  profile.kubectl('label', 'namespace', profile.name, 'app.kubernetes.io/part-of=kubeflow-profile');
});
test.afterEach(() => profile.remove());

async function expectLoss(lab: Lab<{ url: string }>): Promise<void> {
  const board = lab.runPage.frameLocator('iframe');
  await expect(async () => {
    await board.getByRole('button', { name: /Last Updated/i }).click({ timeout: 5000 });
    await expect(board.locator('scalar-card').first()).toContainText('loss', { timeout: 5000 });
  }).toPass({ timeout: 120_000 });
  await expect(board.locator('scalar-card').first()).toContainText('0.05');
}

test('a server starts, stops and starts under its controller, and is worked in', async ({
  start,
  browser
}) => {
  const home = profile.provideVolume('lab-workspace');
  mkdirSync(path.dirname(path.join(home, EVENT_FILE)), { recursive: true });
  writeFileSync(path.join(home, EVENT_FILE), eventBytes());
  // As a stock image starts it.
  const options = LAB_OPTIONS.filter(option => !/base_url|token/.test(option));
  profile.apply({
    apiVersion: 'kubeflow.org/v1alpha1',
    kind: 'PodDefault',
    metadata: { name: 'jupyter' },
    spec: {
      desc: 'Start JupyterLab',
      selector: { matchLabels: { jupyter: 'true' } },
      env: [{ name: 'HOME', value: '/home/jovyan' }],
      command: ['python3', '-m', 'jupyterlab', '--ip=0.0.0.0', '--IdentityProvider.token='],
      args: ['--ServerApp.base_url=$(NB_PREFIX)', ...options]
    }
  });
  const lab = await start(profile.project({}));
  await lab.jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
  await lab.execute('slipway:show-servers');
  await lab.execute('slipway:create-server');
  const form = serverForm(lab);
  await fill(form, { Name: 'lab', 'Custom image': IMAGES.notebook, CPU: '100m', 'CPU limit': '' });
  await form.getByText('More').click();
  await form.getByLabel('Start JupyterLab').check();
  await lab.press(form, 'Create');
  await lab.expectState('ready');
  await expect(lab.runPage).toContainText('Last active 1 min ago', { timeout: 120_000 });
  await lab.runPage.getByRole('tab', { name: 'Log' }).click();
  await expect(lab.log).toContainText(`/notebook/${profile.name}/lab/lab`);

  await lab.press(row(lab, 'notebook', 'lab'), 'Stop… lab');
  await lab.press(lab.dialog, 'Stop');
  await lab.expectState('stopped');
  expect(profile.names('pods')).toEqual([]);
  profile.setQuota({ 'requests.cpu': '50m' });
  await lab.press(lab.runPage, 'Start');
  await expect(lab.runPage).toContainText('has no room for a pod that needs 100m of cpu');
  await lab.runPage.getByRole('tab', { name: 'Events' }).click();
  await expect(lab.runPage.getByRole('tabpanel')).toContainText('exceeded quota');
  profile.kubectl('delete', 'resourcequota', '--all');
  await expect(lab.runPage).toHaveAttribute('data-state', 'ready', { timeout: 180_000 });

  const url = `http://${profile.get('pod', 'lab-0').status.podIP}:8888/notebook/${profile.name}/lab/`;
  const inside = new Lab(await browser.newPage(), { url });
  await expect(() => inside.open()).toPass();
  await inside.execute('slipway:show-servers');
  await expect(row(inside, 'notebook', 'lab')).toContainText('This server');
  await inside.palette('New TensorBoard…');
  await fill(inside.dialog, { Folder: 'logs' });
  await inside.press(inside.dialog, 'Create');
  await expectLoss(inside);
  await expect(inside.runPage.locator('iframe')).toHaveAttribute('src', new RegExp(`^${url}`));
  await inside.press(inside.runPage, 'Delete…');
  await inside.press(inside.dialog, 'Delete TensorBoard');
  await expect.poll(() => profile.names('pods'), { timeout: 90_000 }).toEqual(['lab-0']);

  await inside.palette('Clone This Server with a GPU…');
  const clone = serverForm(inside);
  await expect(clone.getByLabel('GPUs')).toHaveValue('1');
  await fill(clone, { Volume: 'Stop lab, and take lab-workspace' });
  await inside.press(clone, 'Create');
  await expect(inside.dialog).toContainText('lab is the server that you are working in');
  await inside.press(inside.dialog, 'Stop and create');
  await expect(row(lab, 'notebook', 'lab-gpu')).toHaveAttribute('data-phase', 'ready');
  await lab.expectState('stopped');
  await inside.page.close();
  expect(profile.kubectl('exec', 'lab-gpu-0', '--', 'ls', '/home/jovyan/logs')).toBe('first try\n');
  await lab.press(lab.runPage, 'Start');
  await expect(lab.dialog).toContainText('the server lab-gpu has it; stop that first');
});

for (const store of ['S3', 'a claim']) {
  test(`a run's event files open in one click, from a store on ${store}`, async ({ start }) => {
    const options = { slipway: { compute: { image: IMAGES.plain, packages: 'image' } } };
    const files = { 'n.ipynb': notebook([cellWritingEvents()], options) };
    const isClaim = store !== 'S3';
    if (isClaim) {
      profile.createClaim('store');
    }
    const lab = await start(
      profile.project(files, isClaim ? { SLIPWAY_STORE: 'pvc://store' } : {})
    );
    await lab.jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
    const request = { path: 'n.ipynb', target: 'cluster', requestId: crypto.randomUUID() };
    const { id } = await lab.jupyter.call('POST', 'runs', request);
    await lab.execute('slipway:open-run', { id });
    await lab.press(lab.runPage, 'TensorBoard');
    await expectLoss(lab);
    await expect(lab.runPage.locator('iframe')).toHaveAttribute('src', /^http:\/\/localhost:/);
    expect(profile.names('tensorboards')).toEqual([`tb-${id}`]);
    await lab.press(lab.runPage, 'Delete…');
    await lab.press(lab.dialog, 'Delete TensorBoard');
    await lab.expectState('gone');
    await expect.poll(() => profile.names('deployments,services,poddefaults')).toEqual([]);
  });
}
