import { expect } from '@playwright/test';
import { IMAGES, Profile } from '../tests/support/cluster';
import { notebook, parameters } from '../tests/support/notebooks';
import { auditDialog, auditPage, auditSidebars, expectAccessible, setTheme, THEMES } from './axe';
import { test } from './lab';
import { fill, serverForm } from './workspace';

let profile: Profile;
test.beforeEach(async () => void (profile = await Profile.create()));
test.afterEach(() => profile.remove());

const FIT = notebook(
  [
    parameters('rate = 0.1'),
    `import joblib
from sklearn.linear_model import LinearRegression
model = LinearRegression().fit([[0, 1], [1, 0], [2, 2]], [0, 5, 10])
joblib.dump(model, "model.joblib")
print(f"loss={rate}")`
  ],
  { slipway: { compute: { image: IMAGES.plain, packages: 'image' } } }
);

for (const theme of THEMES) {
  test(
    `axe finds nothing serious in a cluster's views: ${theme}`,
    { tag: '@long' },
    async ({ start, page }) => {
      test.setTimeout(900_000);
      profile.setQuota({ 'requests.nvidia.com/gpu': '1', pods: '10' });
      profile.createClaim('data');
      const project = profile.project({ 'fit.ipynb': FIT });
      const [lab] = await Promise.all([
        start(project, 'fit.ipynb'),
        project.output('run', 'fit.ipynb')
      ]);
      const [run] = await project.json('runs');
      const artifacts: { id: string; name: string }[] = await project.json('artifacts', run.id);
      const { id } = artifacts.find(({ name }) => name === 'model.joblib')!;
      await setTheme(lab, theme);
      await auditDialog(lab, 'connect-cluster');
      await lab.jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
      await lab.jupyter.call('POST', 'wake', { store: true });
      await lab.jupyter.call('POST', 'models', { name: 'fit', artifact: id });
      await lab.jupyter.call('POST', 'tensorboards', {
        name: 'board',
        source: 'volume',
        claim: 'data'
      });

      await auditPage(lab, 'tune');
      await lab.execute('slipway:tune');
      const tune = page.locator('.jp-slipway-Tune');
      await tune.getByRole('combobox', { name: 'rate' }).selectOption('Range');
      await expect(tune).toContainText('Ready to tune.');
      await expectAccessible(tune, 'a search that is ready');
      await lab.press(tune, 'Tune');
      await expect(lab.runPage).toContainText('0 of 12 trials');

      await auditPage(lab, 'create-server');
      await lab.execute('slipway:create-server');
      const form = serverForm(lab);
      await fill(form, { Name: 'My lab', 'Custom image': IMAGES.notebook });
      await expectAccessible(form, 'a server with a fault');
      await fill(form, { Name: 'lab' });
      await lab.press(form, 'Create');
      await expect(lab.runPage).toContainText('lab-workspace');
      await lab.showTab('fit.ipynb');

      await lab.show('pipeline');
      await lab.pipeline.getByLabel('Target').selectOption({ label: `Cluster: ${profile.name}` });
      await auditSidebars(lab);
      for (const [command, name] of [
        ['open-tuning', 'fit'],
        ['open-model', 'fit'],
        ['open-tensorboard', 'board'],
        ['open-server', 'lab'],
        ['open-volume', 'data']
      ]) {
        await auditPage(lab, command, { name });
      }
      for (const command of ['open-dashboard', 'browse-pipelines', 'train']) {
        await auditPage(lab, command);
      }
      for (const command of [
        'create-volume',
        'create-tensorboard',
        'switch-namespace',
        'deploy',
        'schedule',
        'add-burst-target'
      ]) {
        await auditDialog(lab, command);
      }
      await auditDialog(lab, 'deploy', { id });
      await auditDialog(lab, 'update-model', { name: 'fit' });
      await auditDialog(lab, 'grow-volume', { name: 'data' });
      await auditDialog(lab, 'delete-server', { name: 'lab' });
      await auditDialog(lab, 'connect-server', { name: 'lab' });
      await auditPage(lab, 'clone-server', { name: 'lab' });
    }
  );
}

const OTHER_JOB = {
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: 'theirs' },
  spec: {
    suspend: true,
    completionMode: 'Indexed',
    completions: 2,
    parallelism: 2,
    template: {
      spec: {
        restartPolicy: 'Never',
        containers: [{ name: 'main', image: IMAGES.plain, command: ['true'] }]
      }
    }
  }
};

for (const theme of THEMES) {
  test(
    `axe finds nothing serious in jobs, schedules and questions before a run: ${theme}`,
    { tag: '@long' },
    async ({ start }) => {
      test.setTimeout(900_000);
      profile.apply(OTHER_JOB);
      const files = {
        'fit.ipynb': FIT,
        'bare.ipynb': notebook(['1']),
        'secret.ipynb': notebook(['import os\nos.environ["HF_TOKEN"]'])
      };
      const lab = await start(
        profile.project(files, { HF_TOKEN: 'hf_Zq81xKw0PbT5rLmN' }),
        'fit.ipynb'
      );
      await setTheme(lab, theme);
      await lab.jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
      await lab.jupyter.call('POST', 'wake', { store: true });
      await lab.show('sidebar');
      await expect(lab.sidebar.locator('.jp-slipway-JobRow')).toContainText('theirs');

      await auditPage(lab, 'open-job', { kind: 'job', name: 'theirs' });
      await auditDialog(lab, 'create-store');
      await auditDialog(lab, 'get-pipelines-token');
      for (const path of ['bare.ipynb', 'secret.ipynb']) {
        await lab.execute('docmanager:open', { path });
        await auditDialog(lab, 'run-notebook', { path, target: 'cluster' });
      }
      await lab.showTab('fit.ipynb');
      const scheduled = lab.execute('slipway:schedule');
      await lab.press(lab.dialog, 'Schedule');
      await scheduled;
      await expect(lab.sidebar.locator('.jp-slipway-ScheduleRow')).toContainText('Next:');
      await expectAccessible(lab.sidebar, 'a job and a schedule in the sidebar');
      await auditDialog(lab, 'open-schedule', { id: profile.names('cronjobs')[0] });
    }
  );
}

test(
  'the Tune and server forms keep their values through a reload, and say a fault once',
  { tag: '@long' },
  async ({ start, page }) => {
    const lab = await start(profile.project({ 'fit.ipynb': FIT }), 'fit.ipynb');
    await lab.jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
    const [server, tune] = [serverForm(lab), page.locator('.jp-slipway-Tune')];
    await lab.execute('slipway:create-server');
    await fill(server, { Name: 'My lab', 'Custom image': IMAGES.notebook });
    await expect(server.getByRole('complementary')).toContainText('Correct what is marked.');
    await expect(server.getByText('use lower-case letters')).toHaveCount(1);
    await lab.execute('slipway:tune');
    await tune.getByRole('combobox', { name: 'rate' }).selectOption('Range');
    await fill(tune, { Trials: '7' });

    await lab.reloadOnceSaved({ main: { current: expect.stringContaining('slipway-tune') } });
    await expect(tune.getByRole('combobox', { name: 'rate' })).toHaveValue('range');
    await expect(tune).toContainText('7 trials, 3 at a time');
    await lab.showTab('New server');
    await expect(server.getByLabel('Name', { exact: true })).toHaveValue('My lab');
    await expect(server.getByLabel('Custom image')).toHaveValue(IMAGES.notebook);
  }
);
