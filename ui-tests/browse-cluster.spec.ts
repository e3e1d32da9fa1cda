import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect } from '@playwright/test';
import { PLUGIN_ID } from '../src/contract/settings';
import { Profile } from '../tests/support/cluster';
import { freePort, writeSettings } from '../tests/support/jupyter';
import { notebook } from '../tests/support/notebooks';
import { expectAccessible } from './axe';
import { test } from './lab';

let profile: Profile;
test.beforeEach(async () => void (profile = await Profile.create()));
test.afterEach(() => profile.remove());

test(
  'no Pipelines is a calm state; one that cannot be used says why, and never looks empty',
  { tag: '@long' },
  async ({ start, page }) => {
    const steps = ['a', 'b'].map(name => ({ source: '1', tags: [`step:${name}`] }));
    const saved = notebook(steps, { kubeflow_notebook: { experiment_name: 'titanic' } });
    const project = profile.project({ 'n.ipynb': saved });
    const asked: string[] = [];
    page.on(
      'request',
      request => /v1\/pipelines\//.test(request.url()) && asked.push(request.url())
    );
    await page.clock.install();
    const lab = await start(project, 'n.ipynb');
    await lab.show('sidebar');
    await lab.press(lab.sidebar, 'Connect a cluster');
    await lab.press(lab.dialog, 'Connect');
    await lab.show('pipeline');
    await expect(lab.pipeline).toContainText('as a job, since no Kubeflow Pipelines was found');
    await lab.palette('Browse Experiments');
    await expect(lab.runPage).toContainText('No Kubeflow Pipelines was found');
    await page.clock.fastForward(25_000);
    expect(asked).toHaveLength(1);

    const port = await freePort();
    const pipelinesEndpoint = `http://127.0.0.1:${port}/pipeline`;
    writeSettings(project, PLUGIN_ID, { pipelinesEndpoint });
    await lab.press(lab.runPage, 'Check again');
    await expect(lab.runPage.getByRole('status')).toContainText('No answer.');
    await expect(lab.pipeline).toContainText('since Kubeflow Pipelines cannot be used');

    // A proxy that wants a login. The fault is polled, so no button is pressed.
    const proxy = createServer((_, reply) => reply.writeHead(302, { location: '/dex/auth' }).end());
    await once(proxy.listen(port, '127.0.0.1').unref(), 'listening');
    await page.clock.fastForward(10_000);
    await expect(lab.runPage.getByRole('status')).toContainText('Sign-in needed.');
    await expect(lab.runPage.getByRole('tab')).toHaveCount(0);
    await lab.press(lab.sidebar, 'Sign in…');
    await lab.dialog.getByLabel('Cookie', { exact: true }).fill('session=stale');
    await lab.press(lab.dialog, 'Sign in');
    await expect(lab.dialog.getByRole('alert')).toContainText('login page');
    await expectAccessible(lab.dialog, 'signing in to Pipelines');
    await lab.press(lab.dialog, 'Cancel');

    await lab.palette('Get a Token for Kubeflow Pipelines');
    await expect(lab.dialog).toContainText('audience: pipelines.kubeflow.org');
    await lab.press(lab.dialog, 'Create PodDefault');
    await expect(lab.dialog).toContainText(/was created.*must restart with it selected/);
    expect(profile.names('poddefaults')).toEqual(['access-ml-pipeline']);
    await lab.press(lab.dialog, 'Close');

    await lab.pipeline.getByRole('heading', { name: 'Engine' }).click();
    await lab.pipeline.getByLabel('Steps are run by').selectOption('pipelines');
    await lab.open('n.ipynb');
    await lab.show('pipeline');
    await expect(lab.pipeline).toContainText('It cannot run until Kubeflow Pipelines can be used');
    const submit = page.waitForRequest(
      r => r.method() === 'POST' && /v1\/runs(\?|$)/.test(r.url())
    );
    await lab.runFromPanel();
    await expect(lab.dialog).toContainText('Which image?');
    await lab.press(lab.dialog, 'Run');
    expect((await submit).postDataJSON()).toMatchObject({
      engine: 'pipelines',
      experiment: 'titanic'
    });
    await expect(lab.dialog).toContainText('Slipway could not do that');
    proxy.close();
  }
);
