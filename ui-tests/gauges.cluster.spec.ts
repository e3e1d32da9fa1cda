import { expect, type Locator } from '@playwright/test';
import { PLUGIN_ID } from '../src/contract/settings';
import { IMAGES, Profile, PROMETHEUS_URL } from '../tests/support/cluster';
import { batchJob, describedQuota, grantReading, sleepingPod } from '../tests/support/gauges';
import { writeSettings } from '../tests/support/jupyter';
import { notebook } from '../tests/support/notebooks';
import { type Lab, test } from './lab';

const GPU = 'requests.nvidia.com/gpu';
const BUSY_CORES = 0.2;
let profile: Profile;
test.beforeEach(async () => {
  profile = await Profile.create();
  profile.setQuota({ [GPU]: '1', 'requests.cpu': '1500m', 'requests.memory': '3G', pods: '10' });
  const [container] = sleepingPod({ cpu: String(BUSY_CORES), memory: '64Mi' }).containers;
  const containers = [{ ...container, command: ['sh', '-c', 'while :; do :; done'] }];
  profile.apply({ kind: 'Pod', metadata: { name: 'busy' }, spec: sleepingPod({}, { containers }) });
});
test.afterEach(() => profile.remove());

async function connect(lab: Lab): Promise<void> {
  await lab.jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
  await lab.palette('Open Dashboard');
  await lab.page.getByLabel('Period').selectOption('Last 15 minutes');
  await lab.palette('Show Resources');
}

const gauge = (lab: Lab, resource: string): Locator =>
  lab.sidebar.locator(`[data-resource="${resource}"]`);

/** The figures behind the bars, once `kubectl describe quota` shows this many GPUs in use. */
async function expectGaugesAsDescribed(lab: Lab, gpus: number): Promise<void> {
  await expect(async () => {
    const described = describedQuota(profile);
    const shown = await lab.sidebar
      .locator('[data-resource]')
      .evaluateAll(gauges =>
        gauges.map(one => [
          one.getAttribute('data-resource'),
          ['now', 'max'].map(end =>
            Number(one.querySelector('[role=meter]')!.getAttribute(`aria-value${end}`))
          )
        ])
      );
    expect(described[GPU]).toEqual([gpus, 1]);
    expect(Object.fromEntries(shown)).toEqual(described);
  }).toPass({ timeout: 45_000 });
  await expect(lab.page.locator('#slipway-quota-status')).toHaveText(`${gpus} / 1 GPUs`);
}

/** A job of two pods, of which the quota admits one, comes and is stopped from its gauge. */
async function followJob(lab: Lab, whileItRuns: () => Promise<void>): Promise<void> {
  await expectGaugesAsDescribed(lab, 0);
  const pod = sleepingPod({ 'nvidia.com/gpu': '1', cpu: '250m', memory: '128Mi' });
  profile.apply(batchJob('resnet', 2, pod));
  await expectGaugesAsDescribed(lab, 1);
  await expect(gauge(lab, 'requests.cpu')).toContainText('0.45 / 1.5');
  await expect(gauge(lab, GPU)).toContainText('1 waiting');
  await expect(lab.page.locator('.jp-slipway-Tallies [data-kind=job] td')).toHaveText([...'11000']);
  await whileItRuns();

  await gauge(lab, GPU).getByRole('button').click();
  await expect(gauge(lab, GPU).getByRole('listitem')).toContainText(['1 more waiting']);
  await lab.press(gauge(lab, GPU), 'Stop resnet');
  await lab.press(lab.dialog, 'Delete job');
  await expectGaugesAsDescribed(lab, 0);
  await expect(gauge(lab, GPU)).toContainText('Nothing holds any.');
}

async function expectBusyPodInChart(lab: Lab, source: string, line: string): Promise<void> {
  await expect(lab.page.locator('.jp-slipway-History')).toHaveAttribute('data-source', source);
  const chart = lab.page.getByRole('figure', { name: 'CPU' });
  const peak = chart.getByRole('row', { name: line }).getByRole('cell').last();
  // Its limit holds it there, and a busy machine somewhat below.
  await expect(async () => {
    const cores = parseFloat(await peak.innerText({ timeout: 1000 }));
    expect(cores).toBeGreaterThan(BUSY_CORES / 2);
    expect(cores).toBeLessThan(BUSY_CORES * 2);
  }).toPass({ timeout: 90_000 });
  await expect(chart.getByRole('row', { name: 'Quota now' })).toContainText('1.5 cores');
  await expect(chart.locator('canvas')).toBeVisible();
}

test('as default-editor, the gauges equal kubectl and a busy pod is charted', async ({ start }) => {
  const compute = { image: IMAGES.plain, cpu: '2', memory: '1Gi' };
  const document = { ...notebook(['print(1)']) };
  Object.assign(document.metadata, { slipway: { version: 1, compute } });
  const lab = await start(profile.project({ 'fit.ipynb': document }));
  await connect(lab);
  await followJob(lab, () => expect(lab.sidebar).toContainText(/Free GPUs\s*No access/));
  await expectBusyPodInChart(lab, 'samples', 'Other pods');

  await lab.execute('docmanager:open', { path: 'fit.ipynb' });
  await lab.show('pipeline');
  await lab.pipeline.getByRole('combobox').first().selectOption('cluster');
  await expect(gauge(lab, 'requests.cpu')).toContainText('fit would add 2: too much');
  await expect(gauge(lab, 'requests.memory')).toContainText('fit would add 1 GiB');
});

test('with node rights and Prometheus, free GPUs and the history show too', async ({ start }) => {
  grantReading(profile, ['nodes', 'pods']);
  const project = profile.project({});
  writeSettings(project, PLUGIN_ID, { prometheusUrl: PROMETHEUS_URL });
  const lab = await start(project);
  await connect(lab);
  await expect(lab.sidebar).toContainText('2 of 2 free');
  await followJob(lab, () => expect(lab.sidebar).toContainText('1 of 2 free'));
  await expectBusyPodInChart(lab, 'prometheus', 'All pods');
});
