import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from '@playwright/test';
import { API_SERVER, IMAGES, Profile } from '../tests/support/cluster';
import { notebook, waitFor } from '../tests/support/notebooks';
import { Relay } from '../tests/support/relay';
import { test, withExample } from './lab';

let profile: Profile;
test.beforeEach(async () => void (profile = await Profile.create()));
test.afterEach(() => profile.remove());

test('a scikit-learn notebook with a module and a CSV runs as default-editor', async ({
  start,
  page
}) => {
  const gate = profile.createClaim('gate');
  const project = withExample(profile.project({}));
  const example = JSON.parse(project.read('house-prices.ipynb'));
  example.cells.push(...notebook([waitFor('/gate/go')]).cells);
  project.write({ 'house-prices.ipynb': example });
  const lab = await start(project, 'house-prices.ipynb');
  await lab.connect(profile.name);

  await lab.show('pipeline');
  await lab.pipeline.getByLabel('Image').fill(IMAGES.plain);
  await lab.pipeline.getByLabel('Memory').fill('1GB');
  await expect(lab.pipeline).toContainText('write it as 1Gi');
  await lab.pipeline.getByLabel('Memory').fill('1Gi');
  await lab.press(lab.pipeline, 'Add a volume');
  await lab.pipeline.getByLabel('Claim').fill('gate');
  await lab.pipeline.getByLabel('Mount path').fill('/gate');
  await lab.runFromPanel();

  // The last cell waits for this test, so what is seen here is seen while the pod runs.
  await expect(lab.log).toContainText('trees=150 error=');
  await lab.expectState('running');
  await expect(lab.runRows).toContainText(`Cluster: ${profile.name}`);
  writeFileSync(path.join(gate, 'go'), '');
  await lab.expectState('succeeded');

  await lab.runPage.getByRole('tab', { name: 'Events' }).click();
  await expect(lab.runPage).toContainText('Created pod');
  await lab.runPage.getByRole('tab', { name: 'YAML' }).click();
  await expect(lab.runPage).toContainText('memory: 1Gi');
  await lab.press(lab.runPage, 'Open executed notebook');
  await expect(page.locator('.jp-slipway-Executed .jp-RenderedImage img')).toBeAttached();
  await expect(page.locator('.jp-slipway-Executed')).toContainText('area_per_room');
});

test(
  'with no store the panel offers a claim, and says when it has lost the cluster',
  { tag: '@long' },
  async ({ start }) => {
    const relay = await Relay.before(API_SERVER);
    const volume = profile.provideVolume('slipway-store');
    const cells = notebook(['print("on the claim")', waitFor('/slipway/store/go')], {
      slipway: { compute: { image: IMAGES.plain } }
    });
    const env = { SLIPWAY_STORE: '', KUBECONFIG: profile.kubeconfig({ server: relay.url }) };
    const lab = await start(profile.project({ 'n.ipynb': cells }, env), 'n.ipynb');
    await lab.show('sidebar');
    await expect(lab.sidebar).toContainText('No runs yet');
    expect(relay.connections).toBe(0);

    await lab.connect(profile.name);
    await lab.press(lab.sidebar, 'Create a claim');
    await lab.press(lab.dialog, 'Create');
    await expect(lab.sidebar).not.toContainText('has no store');
    await lab.palette('Run Notebook on the Cluster');
    await expect(lab.log).toContainText('on the claim');

    relay.cut();
    await expect(lab.sidebar).toContainText('Stale since');
    await expect(lab.runRows).toContainText('Running (stale)');
    await expect(lab.runPage).toContainText('Stale.');
    writeFileSync(path.join(volume, 'go'), '');
    relay.mend();
    await expect(lab.runRows).toContainText('Succeeded');
    await lab.expectState('succeeded');
    await expect(lab.sidebar).not.toContainText('Stale');
    relay.close();
  }
);

test(
  "the Train form uses the team's profile, and offers the size that the quota leaves",
  { tag: '@long' },
  async ({ start, page }) => {
    const team = { name: 'pair', cpu: '100m', memory: '256Mi', image: IMAGES.plain, price: 0.5 };
    // A pod that is made together with the quota can go uncounted for minutes.
    profile.setQuota({ pods: '3' });
    profile.apply(
      {
        kind: 'ConfigMap',
        metadata: { name: 'slipway-profiles' },
        data: { p: JSON.stringify(team) }
      },
      {
        kind: 'Pod',
        metadata: { name: 'resnet-7' },
        spec: { schedulerName: 'none', containers: [{ name: 'main', image: IMAGES.plain }] }
      }
    );
    const project = profile.project({
      'fit.py': 'import torch\ntorch.distributed.init_process_group()'
    });
    const lab = await start(project);
    const form = page.locator('.jp-slipway-Train');
    await lab.contextMenu(page.locator('.jp-DirListing-item', { hasText: 'fit.py' }), 'Train with');
    await lab.connect(profile.name);
    await form.getByLabel('Profile').selectOption('pair');
    await form.getByLabel('Kind').selectOption('Indexed Job');
    await form.getByLabel('Nodes').fill('4');
    await expect(form).toContainText('It can never fit.');
    await form.getByLabel('Nodes').fill('3');
    await expect(form).toContainText(/Busy now\..*resnet-7/);
    await expect(form.getByRole('button', { name: 'Wait for room' })).toBeVisible();
    await lab.press(form, 'Use 2 nodes');
    await expect(form).toContainText('It fits now.');
    await expect(form).toContainText('Estimated cost: 1.00 an hour');

    await form.locator('summary', { hasText: 'YAML' }).click();
    await lab.press(form, 'Save as a file');
    await expect(page.getByText('Saved fit-job.yaml.')).toBeVisible();
    expect(project.read('fit-job.yaml')).toContain('completions: 2');
    expect(profile.names('jobs,services')).toEqual([]);
  }
);

test(
  "somebody else's job is listed, charted, suspended and cancelled",
  { tag: '@long' },
  async ({ start }) => {
    const code = `import os, time
for n in range(1, 5): print({"loss": int(os.environ["JOB_COMPLETION_INDEX"]) + 1 / n, "epoch": n}, flush=True)
time.sleep(600)`;
    const containers = [{ name: 'main', image: IMAGES.plain, command: ['python', '-c', code] }];
    profile.apply({
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { name: 'theirs' },
      spec: {
        completionMode: 'Indexed',
        completions: 2,
        parallelism: 2,
        template: { spec: { containers, restartPolicy: 'Never', terminationGracePeriodSeconds: 0 } }
      }
    });
    const lab = await start(profile.project({}));
    const { runPage: jobPage } = lab;
    await lab.connect(profile.name);
    await lab.sidebar.getByRole('button', { name: 'theirs' }).click();
    await expect(lab.log).toContainText(/\[\S*0\] \{'loss': 0.25/);
    await expect(lab.log).toContainText(/\[\S*1\] \{'loss': 1.25/);
    await jobPage.getByRole('tab', { name: 'Replicas (2)' }).click();
    await jobPage.getByRole('rowheader').last().getByRole('button').click();
    await jobPage.getByRole('tab', { name: 'Charts' }).click();
    await expect(jobPage.getByRole('figure', { name: 'loss' })).toContainText('1.25 epoch 4');

    await lab.press(jobPage, 'Suspend');
    await lab.press(lab.dialog, 'Suspend job');
    await lab.expectState('paused');
    await lab.press(jobPage, 'Cancel');
    await expect(lab.dialog).toContainText(/somebody else's.*deletes it/);
    await lab.press(lab.dialog, 'Delete job');
    await expect(jobPage).toContainText('The job was deleted');
    await expect(lab.sidebar).toContainText('There are no other training jobs');
    expect(profile.names('jobs')).toEqual([]);
  }
);
