import { expect } from '@playwright/test';
import { IMAGES } from '../tests/support/cluster';
import { notebook } from '../tests/support/notebooks';
import { test } from './clusters';

test(
  'what a first burst lacks is asked for: the target, then an image',
  { tag: '@long' },
  async ({ start, clusters: { profile, remote } }) => {
    remote.setQuota({ 'requests.cpu': '2', 'limits.memory': '4Gi' });
    const away = { source: 'print("far", a)', tags: ['step:far'] };
    const sent = notebook([{ source: 'a = 42', tags: ['step:near'] }, away]);
    Object.assign(sent.cells[1].metadata, { slipway: { compute: { burst: 'rented' } } });
    const lab = await start(profile.project({ 'n.ipynb': sent }), 'n.ipynb');
    await lab.execute('slipway:doctor');
    await expect(lab.sidebar).toContainText('None is connected');
    await lab.connect(profile.name);
    await expect(lab.sidebar).toContainText(`${profile.name}:default-editor`);

    await lab.show('pipeline');
    await lab.pipeline.getByLabel('Target', { exact: true }).selectOption('local');
    await lab.runFromPanel();
    await lab.press(lab.dialog, 'Add burst target…');
    await expect(lab.dialog.getByLabel('Name', { exact: true })).toHaveValue('rented');
    await lab.dialog.getByLabel('API server').fill(remote.server);
    await lab.dialog.getByLabel('Token').fill(remote.token());
    await lab.dialog.getByLabel('Namespace').fill(remote.name);
    await lab.press(lab.dialog, 'Test');
    await expect(lab.dialog).toContainText(`remote-ca is the field "The cluster's CA (PEM)"`);
    await lab.dialog.getByLabel("The cluster's CA (PEM)").fill(remote.ca);
    await lab.press(lab.dialog, 'Add');

    await expect(lab.dialog).toContainText('Which image for far?');
    await expect(lab.dialog.getByLabel('Image', { exact: true })).toHaveValue(/^python:3/);
    await lab.dialog.getByLabel('Image').fill(IMAGES.plain);
    await lab.press(lab.dialog, 'Run');
    await expect(lab.log).toContainText('far 42');
    await lab.expectState('succeeded');
    await lab.showTab('n.ipynb');
    expect((await lab.document()).options[1]).toEqual({
      compute: { burst: 'rented', image: IMAGES.plain }
    });
  }
);

test(
  'the Train form offers an image, and a run without room offers to wait',
  { tag: '@long' },
  async ({ start, page, clusters: { profile } }) => {
    profile.setQuota({ pods: '1' });
    profile.apply({
      kind: 'Pod',
      metadata: { name: 'holder' },
      spec: { nodeSelector: { no: 'node' }, containers: [{ name: 'main', image: IMAGES.plain }] }
    });
    const slipway = { version: 1, compute: { image: IMAGES.plain, packages: 'image' } };
    const project = profile.project({
      'n.ipynb': notebook(['print(6 * 7)'], { slipway }),
      'train.ipynb': notebook(['import torch'])
    });
    const lab = await start(project, 'n.ipynb');
    await lab.connect(profile.name);
    await lab.show('pipeline');
    await lab.runFromPanel();
    await expect(lab.dialog).toContainText('0 of 1 are free');
    await lab.press(lab.dialog, 'Wait for room');
    await expect(lab.runPage).toContainText(/quota|room/i);
    profile.kubectl('delete', 'pod', 'holder');
    await expect(lab.log).toContainText('42');

    await lab.execute('slipway:train', { path: 'train.ipynb' });
    const verdict = page.locator('.jp-slipway-Verdict');
    await expect(verdict.getByText('No image is chosen')).toHaveCount(1);
    await lab.press(verdict, 'Use this image');
    await expect(verdict).not.toContainText('No image is chosen');
    await expect(page.locator('#jp-main-dock-panel').getByLabel('Image')).toHaveValue(
      /python|torch/
    );
  }
);
