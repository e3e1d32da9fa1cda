/** Against the real Kubeflow Pipelines of KF_PIPELINES_ENDPOINT; see docs/contributing.md. */
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { expect, type Locator } from '@playwright/test';
import { type Files, notebook } from '../tests/support/notebooks';
import { Project, PYTHON, REPOSITORY } from '../tests/support/project';
import { expectAccessible } from './axe';
import { type Lab, test } from './lab';

const {
  KF_PIPELINES_ENDPOINT: ENDPOINT,
  KF_PIPELINES_SA_TOKEN_PATH: TOKEN_FILE,
  SLIPWAY_TEST_IMAGE: IMAGE
} = process.env;
test.skip(!ENDPOINT || !IMAGE, 'Set KF_PIPELINES_ENDPOINT and SLIPWAY_TEST_IMAGE.');

const PODS = { timeout: 400_000 };
const token = () => (TOKEN_FILE ? readFileSync(TOKEN_FILE, 'utf8').trim() : '');
const unique = (name: string) => `${name}-${randomBytes(3).toString('hex')}`;

function project(files: Files = {}): Project {
  const ambient = Object.entries(process.env).filter(([name]) =>
    /^(KUBECONFIG|SLIPWAY_STORE|AWS_.*|KF_PIPELINES_.*|METADATA_GRPC_.*)$/.test(name)
  );
  const KUBECONFIG = path.join(homedir(), '.kube', 'config');
  return new Project(files, { KUBECONFIG, ...Object.fromEntries(ambient) });
}

/** Returns the namespace. */
async function connect(lab: Lab): Promise<string> {
  await lab.show('sidebar');
  await lab.press(lab.sidebar, 'Connect a cluster');
  const namespace = await lab.dialog.getByLabel('Namespace').inputValue();
  await lab.press(lab.dialog, 'Connect');
  await expect(lab.sidebar).toContainText('Connected to');
  return namespace;
}

/** What somebody else does, without Slipway. */
async function kfp(method: string, route: string, body?: FormData | string) {
  const headers = { authorization: `Bearer ${token()}` };
  const reply = await fetch(`${ENDPOINT}/apis/v2beta1/${route}`, { method, headers, body });
  expect(reply.status, route).toBe(200);
  return reply.json();
}

async function publish(namespace: string, which: 'study' | 'shell'): Promise<string> {
  const script = path.join(REPOSITORY, 'tests/support/foreign_pipelines.py');
  const yaml = execFileSync(PYTHON, [script, which, IMAGE!]);
  const form = new FormData();
  form.set('uploadfile', new Blob([yaml]), 'pipeline.yaml');
  const name = unique(which);
  await kfp('POST', `pipelines/upload?${new URLSearchParams({ name, namespace })}`, form);
  return name;
}

const rowsOf = (within: Locator) => within.locator('tbody tr');
const tab = (lab: Lab, name: string) => lab.runPage.getByRole('tab', { name }).click();
const stateOf = (lab: Lab) => lab.runPage.locator('header').first().getByRole('status');

test('a missing, refused or expired token is told as that, and signing in mends it', async ({
  start
}) => {
  test.skip(!TOKEN_FILE, 'A standalone install asks for no token.');
  const own = project();
  own.env.KF_PIPELINES_SA_TOKEN_PATH = path.join(own.top, 'token');
  own.env.KUBERNETES_SERVICE_HOST = '127.0.0.1'; // as in a pod, though the kubeconfig is used
  const lab = await start(own);
  const namespace = await connect(lab);
  await expect(lab.sidebar).toContainText('No token.');
  await lab.press(lab.sidebar, 'Show the PodDefault…');
  await expect(lab.dialog).toContainText('audience: pipelines.kubeflow.org');
  await lab.dialog.getByRole('button', { name: /Cancel|Close/ }).click();
  await lab.press(lab.sidebar, 'Sign in…');
  await lab.dialog.getByLabel('Token', { exact: true }).fill('nonsense');
  await lab.press(lab.dialog, 'Sign in');
  await expect(lab.dialog.getByRole('alert')).toContainText('does not accept');
  await lab.dialog.getByLabel('Token', { exact: true }).fill(token());
  await lab.press(lab.dialog, 'Sign in');

  await lab.press(lab.sidebar, 'Experiments');
  const group = unique('paged');
  const made: string[] = [];
  for (let n = 0; n < 20; n += 1) {
    const body = JSON.stringify({ display_name: `${group} ${n}`, namespace });
    made.push((await kfp('POST', 'experiments', body)).experiment_id);
  }
  await lab.press(lab.runPage, 'New experiment…');
  await lab.dialog.getByLabel('Name').fill(`${group} <b>+%`);
  await lab.press(lab.dialog, 'Create');
  await expect(rowsOf(lab.runPage).filter({ hasText: `${group} <b>+%` })).toHaveCount(1);
  await lab.runPage.getByRole('searchbox').fill(group);
  await expect(lab.runPage).toContainText('1 to 20 of 21');
  await expectAccessible(lab.runPage, 'experiments');
  await lab.press(lab.runPage, 'Older');
  await expect(lab.runPage).toContainText('21 to 21 of 21');
  await rowsOf(lab.runPage).getByRole('button').click();
  await expect(lab.runPage).toContainText('No run matches.');
  await Promise.all(made.map(id => kfp('DELETE', `experiments/${id}`)));

  // The token file takes over, and then grows old while the list is shown.
  own.write({ '../token': token() });
  await lab.press(lab.runPage, 'Sign out');
  await expect(lab.runPage.getByRole('button', { name: 'Sign out' })).toHaveCount(0);
  const claims = Buffer.from('{"exp":1700000000}').toString('base64url');
  own.write({ '../token': `e30.${claims}.e30` });
  await expect(lab.runPage.getByRole('status')).toContainText('Token expired.');
  await expect(lab.runPage).not.toContainText('No run');
  own.write({ '../token': token() });
  await expect(lab.runPage.getByRole('tab', { name: 'Runs' })).toBeVisible();
});

test("somebody else's pipeline is run, read, retried, cancelled and archived", async ({
  start
}) => {
  const lab = await start(project());
  const namespace = await connect(lab);
  const [study, shell] = [await publish(namespace, 'study'), await publish(namespace, 'shell')];
  const experiment = unique('foreign');
  const runWith = async (values: Record<string, string>) => {
    for (const [label, value] of Object.entries(values)) {
      await lab.dialog.getByLabel(label, { exact: true }).fill(value);
    }
    await lab.press(lab.dialog, 'Run');
  };
  await lab.palette('Browse Published Pipelines');
  await expect(rowsOf(lab.runPage).filter({ hasText: study })).toHaveCount(1);
  await lab.press(lab.runPage, study);
  await expect(rowsOf(lab.runPage)).toContainText(['deploy, folds, rate']);
  await expectAccessible(lab.runPage, 'versions');
  await lab.press(lab.runPage, 'Run…');
  await runWith({ rate: 'fast', Experiment: experiment });
  await expect(lab.dialog.getByRole('alert')).toContainText('give a number');
  await expectAccessible(lab.dialog, 'starting a pipeline');
  await runWith({ rate: '0.25' });
  await expect(stateOf(lab)).toHaveText('Succeeded', PODS);
  await expect(lab.runPage.getByRole('region', { name: 'Metrics' })).toContainText('accuracy0.9');
  await expectAccessible(lab.runPage, 'a run of Pipelines');
  await lab.step(lab.runPage, 'train').click();
  await expect(lab.log).toContainText('trained at 0.25');
  await tab(lab, 'Inputs and outputs');
  const side = (name: string) => lab.runPage.getByRole('region', { name });
  await expect(side('Inputs')).toContainText('rateParameter0.25');
  await expect(side('Outputs')).toContainText(/modelModel.*layers = \[2,3\]/);

  await lab.showTab(/^Pipelines$/);
  await lab.press(lab.runPage, 'All pipelines');
  await lab.press(rowsOf(lab.runPage).filter({ hasText: shell }), 'Run newest version…');
  await runWith({ script: 'echo broken; exit 3', Experiment: experiment });
  await expect(stateOf(lab)).toHaveText('Failed', PODS);
  await lab.step(lab.runPage, 'run').click();
  await expect(lab.log).toContainText('broken');
  await lab.press(lab.runPage, 'Retry');
  await lab.press(lab.dialog, 'Retry');
  await expect(stateOf(lab)).toHaveText(/Pending|Running/);
  await expect(stateOf(lab)).toHaveText('Failed', PODS);

  await lab.press(lab.runPage, 'Run again…');
  await runWith({ script: 'echo started; sleep 900', 'Name of the run': 'sleeper' });
  await expect(lab.runPage.getByRole('heading', { name: 'sleeper' })).toBeVisible();
  await lab.step(lab.runPage, 'run').click();
  await expect(lab.log).toContainText('started', PODS);
  await lab.palette('Cancel Pipelines Run');
  await lab.press(lab.dialog, 'Cancel run');
  await expect(stateOf(lab)).toHaveText('Cancelled', PODS);

  await lab.press(lab.runPage, `Experiment: ${experiment}`);
  await expect(rowsOf(lab.runPage)).toContainText([/sleeperCancelled/, /Failed/, /accuracy 0.9/]);
  await expectAccessible(lab.runPage, 'runs');
  await lab.press(rowsOf(lab.runPage).first(), 'Archive');
  await expect(rowsOf(lab.runPage)).toHaveCount(2);
  await lab.runPage.getByLabel('Archived').check();
  await expect(rowsOf(lab.runPage)).toContainText(['sleeper']);
  await lab.press(lab.runPage, 'Restore');
  await expect(lab.runPage).toContainText('No run matches.');
});

test('a notebook runs on Pipelines in the experiment that was chosen', async ({ start }) => {
  const cells = [
    { source: 'scale = 2', tags: ['parameters'] },
    { source: 'rows = [1, 2]', tags: ['step:load'] },
    { source: 'total = scale * sum(rows)\nprint("total", total)', tags: ['step:fit'] },
    { source: 'print(total)', tags: ['pipeline-metrics'] }
  ];
  const saved = notebook(cells, { slipway: { compute: { image: IMAGE } } });
  const lab = await start(project({ 'n.ipynb': saved }), 'n.ipynb');
  await connect(lab);
  await lab.show('pipeline');
  await expect(lab.pipeline).toContainText('Runs on Kubeflow Pipelines');
  const experiment = unique('own');
  await lab.pipeline.getByLabel('Experiment').fill(experiment);
  await expect(lab.pipeline).toContainText('will be created');
  await lab.runFromPanel();
  const line = lab.runPage.getByRole('group', { name: 'Kubeflow Pipelines' });
  await expect(line).toContainText(`Experiment: ${experiment}`);
  await expect(lab.pipeline).not.toContainText('will be created');
  await expect(stateOf(lab)).toHaveText('Succeeded', PODS);
  await tab(lab, 'Inputs and outputs');
  await expect(rowsOf(lab.runPage)).toHaveText(['loadNonerows', 'fitscale, rowstotal']);

  await lab.press(line, 'Archive');
  await lab.press(line, 'Restore');
  await lab.press(line, `Experiment: ${experiment}`);
  await expect(rowsOf(lab.runPage)).toContainText([/Succeeded.*total 6/], PODS);
  await rowsOf(lab.runPage).getByRole('button').first().click();
  await lab.press(lab.runPage, 'Run again with other parameters…');
  await lab.dialog.getByLabel('scale').fill('10');
  await lab.press(lab.dialog, 'Run');
  await expect(lab.log).toContainText('total 30', PODS);
  await expect(line).toContainText(`Experiment: ${experiment}`);
});
