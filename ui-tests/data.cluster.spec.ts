import { expect } from '@playwright/test';
import { Profile } from '../tests/support/cluster';
import type { Jupyter } from '../tests/support/jupyter';
import { NotebookServer, provideKubeflowStore } from '../tests/support/notebook-server';
import { notebook } from '../tests/support/notebooks';
import { Lab, test } from './lab';

let profile: Profile;
test.beforeEach(async () => void (profile = await Profile.create()));
test.afterEach(() => profile.remove());

test(
  'the panel shows how each path comes along, copies a claim, and includes what a rehearsal opened',
  { tag: '@long' },
  async ({ page }) => {
    provideKubeflowStore(profile);
    profile.createClaim('datasets', { 'rows.csv': 'x'.repeat(3e6) });
    const cells = [
      'rows = open("/data/rows.csv").read() + open("labels.txt").read()',
      'print(open("txt.raf/pmt/"[::-1]).read())',
      'def later():\n    import transformers\n    return open("/data/test.csv")'
    ];
    const server = await NotebookServer.start(profile, {
      claims: { '/data': 'datasets' },
      files: { 'n.ipynb': notebook(cells), 'labels.txt': 'a' }
    });
    await server.exec('sh', '-c', 'echo far > /tmp/far.txt');
    const lab = new Lab(page, { url: server.url } as Jupyter);
    await lab.open('n.ipynb');
    await lab.show('pipeline');
    const row = (name: string) => lab.pipeline.locator('.jp-slipway-Paths > li', { hasText: name });
    await lab.pipeline.getByLabel('Target').selectOption('local');
    await expect(row('/data/rows.csv')).toContainText('in place');
    await lab.runFromPanel();
    await lab.expectState('succeeded');
    await expect(lab.runPage.getByLabel('Outside files')).toContainText('/tmp/far.txt');
    await lab.press(lab.runPage, 'Include them');

    await lab.pipeline.getByLabel('Target').selectOption('cluster');
    await expect(row('/data/rows.csv')).toContainText('mounted');
    await expect(row('/data/test.csv')).toContainText('missing');
    await expect(row('/tmp/far.txt')).toContainText('bundled');
    await expect(lab.pipeline).toContainText('transformers downloads its models again');
    await lab.press(lab.pipeline, 'Copy 3.0 MB');
    await expect(row('/data/rows.csv')).toContainText('bundled');
    await lab.pipeline.getByLabel('Mount /data/rows.csv instead').click();
    await expect(row('/data/rows.csv')).toContainText('mounted');
  }
);
