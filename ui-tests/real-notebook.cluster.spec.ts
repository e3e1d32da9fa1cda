import { expect } from '@playwright/test';
import { IMAGES, NODE_ADDRESS, Profile } from '../tests/support/cluster';
import { Laptop } from '../tests/support/laptop';
import { NotebookServer, provideKubeflowStore } from '../tests/support/notebook-server';
import { makeWheels, PackageIndex, provideKernel } from '../tests/support/packages';
import {
  ON_THE_CLAIM,
  PRINTED,
  realNotebook,
  SERVICE_TOKEN,
  UPGRADED
} from '../tests/support/real-notebook';
import { Lab, test } from './lab';

let profile: Profile;
test.beforeEach(async () => {
  profile = await Profile.create();
  provideKubeflowStore(profile);
  profile.createClaim('datasets', ON_THE_CLAIM);
});
test.afterEach(() => profile.remove());

test('from a server in a pod, a real notebook runs unchanged, with or without an index', async ({
  page
}) => {
  const index = await PackageIndex.start(NODE_ADDRESS, [UPGRADED]);
  const server = await NotebookServer.start(profile, {
    files: realNotebook(),
    claims: { '/data': 'datasets' },
    env: Object.entries({ SERVICE_TOKEN, ...index.variables }).map(([name, value]) => ({
      name,
      value
    }))
  });
  const pip = 'python3 -m pip install -q --no-build-isolation --upgrade cycler -e tools';
  expect(await server.exec(...pip.split(' '))).toMatchObject({ status: 0 });
  index.answers = () => false;

  const lab = new Lab(page, server);
  await lab.open('report.ipynb');
  await lab.show('pipeline');
  await lab.pipeline.getByLabel('Target').selectOption('cluster');
  await expect(lab.pipeline.getByRole('listitem').filter({ hasText: '/data/sales' })).toContainText(
    'mounted'
  );
  await expect(lab.pipeline).toContainText(/cycler 99.0added.*tools 0.1editable.*SERVICE_TOKEN/);
  await lab.runFromPanel();
  await expect(lab.dialog.getByLabel('SERVICE_TOKEN')).toBeChecked();
  await lab.press(lab.dialog, 'Continue');
  await expect(lab.log).toContainText(PRINTED);
  await lab.expectState('succeeded');
  await lab.showTab('report.ipynb');
  expect(await lab.document()).toMatchObject({ options: [null, null, null] });

  index.answers = () => true;
  const again = await server.slipway('run', 'report.ipynb', '--target', 'cluster');
  expect(again).toMatchObject({ status: 0, stdout: `${PRINTED}\n` });
  index.stop();
});

test('the first run on the cluster takes two clicks', { tag: '@long' }, async ({ page }) => {
  const lab = new Lab(page, await NotebookServer.start(profile));
  // As most Kubeflow profiles have. It refuses a pod that requests no CPU or memory.
  profile.setQuota({ cpu: '4', memory: '8Gi' });
  await lab.open();
  await page.locator('.jp-LauncherCard', { hasText: 'scikit-learn Pipeline' }).click();
  await lab.notebook.locator('[data-jp-item-name="slipway-run"]').click();
  await lab.press(lab.dialog, `Cluster: ${profile.name}`);
  await expect(lab.log).toContainText('trees=150 error=');
  await expect(lab.runPage).toContainText(`Cluster: ${profile.name}`);
  await lab.expectState('succeeded');
});

test(
  'it runs from a laptop that reaches only the API server',
  { tag: '@long' },
  async ({ start }) => {
    const laptop = await Laptop.start();
    try {
      const compute = { volumes: [{ claim: 'datasets', path: '/data' }] };
      const project = profile.project(realNotebook({ slipway: { compute } }), {
        SERVICE_TOKEN,
        ...{
          SLIPWAY_STORE: '',
          AWS_ENDPOINT_URL: '',
          AWS_ACCESS_KEY_ID: '',
          AWS_SECRET_ACCESS_KEY: ''
        }
      });
      const wheels = ['--no-index', '--find-links', makeWheels([UPGRADED])];
      await provideKernel(project)(...wheels, '--upgrade', 'cycler', '-e', 'tools');
      const lab = await start(laptop.adopt(project), 'report.ipynb');
      await lab.show('sidebar');
      await lab.press(lab.sidebar, 'Connect a cluster');
      await expect(lab.dialog.getByLabel('Namespace')).toHaveValue(profile.name);
      await lab.press(lab.dialog, 'Connect');
      await lab.show('pipeline');
      await expect(lab.pipeline.getByRole('button', { name: 'Use this image' })).toBeVisible();
      await lab.runFromPanel();
      await lab.press(lab.dialog, 'Continue');
      // The testbed has no registry to pull the proposed one from.
      await expect(lab.dialog.getByLabel('Image')).toHaveValue(/^python:3\.\d+$/);
      await lab.dialog.getByLabel('Image').fill(IMAGES.plain);
      await lab.press(lab.dialog, 'Run');
      await expect(lab.log).toContainText(PRINTED);
      await lab.expectState('succeeded');
    } finally {
      laptop.stop();
    }
  }
);
