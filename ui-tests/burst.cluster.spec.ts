import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import type { Remote } from '../tests/support/burst';
import { IMAGES, type Profile, S3 } from '../tests/support/cluster';
import { notebook } from '../tests/support/notebooks';
import { expectAccessible } from './axe';
import { test } from './clusters';

/** Home's kubeconfig, with a context for the other cluster. */
function kubeconfigWith(profile: Profile, remote: Remote, context: string, token: string): string {
  const file = profile.kubeconfig();
  const config = JSON.parse(readFileSync(file, 'utf8'));
  const ca = Buffer.from(remote.ca).toString('base64');
  const cluster = { server: remote.server, 'certificate-authority-data': ca };
  config.clusters.push({ name: 'away', cluster });
  config.users.push({ name: 'away', user: { token } });
  config.contexts.push({
    name: context,
    context: { cluster: 'away', user: 'away', namespace: remote.name }
  });
  writeFileSync(file, JSON.stringify(config));
  return file;
}

test(
  'a target is added without its token reaching the page, and a notebook runs on it',
  { tag: '@long' },
  async ({ start, page, clusters: { profile, remote } }) => {
    remote.setQuota({ pods: '4', 'requests.nvidia.com/gpu': '8' });
    const token = remote.token();
    const traffic: Promise<string>[] = [];
    page.on('requestfinished', request => {
      if (request.url().includes('/slipway/')) {
        const body = request.response().then(response => response!.text());
        traffic.push(body.catch(() => '').then(text => `${request.postData()} ${text}`));
      }
    });
    const files = { 'n.ipynb': notebook(['print("far", 6 * 7)']) };
    const env = { KUBECONFIG: kubeconfigWith(profile, remote, 'cloud/gpus', token) };
    const lab = await start(profile.project(files, env), 'n.ipynb');
    const row = (name: string) => lab.sidebar.locator(`[data-target="${name}"]`);
    await lab.show('sidebar');
    await lab.press(lab.sidebar, 'Connect a cluster');
    await lab.press(lab.dialog, 'Connect');
    await expect(lab.sidebar).toContainText('Connected to testbed');

    await lab.press(lab.sidebar, 'Add burst target…');
    await lab.dialog.getByLabel('Name', { exact: true }).fill('rented');
    await lab.dialog.getByLabel('Default image').fill(IMAGES.plain);
    await lab.dialog.getByLabel('Namespace').fill('not-mine');
    await lab.press(lab.dialog, 'Add');
    await expect(lab.dialog).toContainText('nothing was saved');
    await expect(lab.dialog.getByLabel('Save it anyway')).not.toBeChecked();
    await expectAccessible(lab.dialog, 'a target that fails its test');
    expect(profile.names('secrets')).toEqual([]);
    await lab.dialog.getByLabel('Namespace').fill('');
    await lab.press(lab.dialog, 'Test');
    await expect(lab.dialog.getByRole('status')).toContainText(
      /Ready.*8 of 8 GPUs, 4 of 4 pods free/
    );
    await lab.press(lab.dialog, 'Add');
    await expect(row('rented')).toContainText(/Ready.*8 of 8 GPUs/);

    // A context is contacted only once it is chosen.
    await expect(row('context:cloud/gpus')).toContainText('Not tested');
    await lab.show('pipeline');
    const target = lab.pipeline.getByLabel('Target', { exact: true });
    await target.selectOption('context:cloud/gpus');
    await expect(row('context:cloud/gpus')).toContainText('8 of 8 GPUs');

    await target.selectOption('rented');
    // Compute has opened by itself, since the context has no default image.
    await expect(lab.pipeline.getByLabel('Image')).toHaveAttribute('placeholder', IMAGES.plain);
    await lab.runFromPanel();
    await lab.expectState('succeeded');
    await expect(lab.log).toContainText('far 42');
    await expect(lab.runPage).toContainText(`Sent to rented, namespace ${remote.name}`);
    await expect(lab.runRows).toContainText('Burst: rented');

    await row('rented').getByRole('button').click();
    await expectAccessible(row('rented'), 'a target, unfolded');
    await lab.press(row('rented'), 'Remove');
    await lab.press(lab.dialog, 'Remove');
    await expect(lab.pipeline).toContainText('There is no burst target rented');
    await lab.runFromPanel();
    await expect(lab.dialog).toContainText('There is no target "rented"');
    await expect(lab.runRows).toHaveCount(1);

    const seen = [...(await Promise.all(traffic)), await page.content()].join('\n');
    expect(seen).toContain(remote.server);
    for (const secret of [token, btoa(token), S3.AWS_SECRET_ACCESS_KEY]) {
      expect(seen.includes(secret)).toBe(false);
    }
  }
);
