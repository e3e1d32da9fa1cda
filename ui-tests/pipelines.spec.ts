import path from 'node:path';
import { expect, type Locator } from '@playwright/test';
import { notebook, waitFor } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { elyraPipeline } from './elyra';
import { test } from './lab';

const statesIn = (graph: Locator) => () =>
  graph
    .getByRole('listbox')
    .getByRole('option')
    .evaluateAll(rows => rows.map(row => row.dataset.state));

test('a run of several steps is followed, resumed, and run again for what changed', async ({
  start,
  page
}) => {
  const project = new Project();
  const [go, mended] = ['go', 'mended'].map(name => path.join(project.top, name));
  const saved = notebook([
    {
      source: 'rows = [1, 2]\nprint("loaded")\nopen("rows.txt", "w").write("1")',
      tags: ['step:load']
    },
    {
      source: `${waitFor(go)}\nassert os.path.exists("${mended}"), "not mended"\ntotal = sum(rows)`,
      tags: ['step:fit']
    },
    { source: 'print("total", total)', tags: ['step:report'] },
    { source: 'print(total)', tags: ['pipeline-metrics'] }
  ]);
  Object.assign(saved.cells[1].metadata, { slipway: { outputs: { total: true } } });
  project.write({
    'n.ipynb': saved,
    'copy/n.ipynb': notebook([{ source: '1 / 0', tags: ['step:load'] }])
  });
  const lab = await start(project, 'n.ipynb');
  const tab = (name: string) => lab.runPage.getByRole('tab', { name }).click();
  await lab.show('pipeline');
  await lab.runFromPanel();
  await expect.poll(statesIn(lab.runPage)).toEqual(['succeeded', 'running', 'waiting']);
  await lab.showTab('n.ipynb');
  await expect(lab.chips).toHaveText(['load Succeeded', 'fit Running', 'report Waiting']);
  project.write({ '../go': '' });
  await expect(lab.chips).toHaveText(['load Succeeded', 'fit Failed', 'report Not run']);

  await lab.press(lab.pipeline, 'Latest run: Failed');
  await expect(lab.runPage.getByRole('alert')).toContainText('not mended');
  await lab.step(lab.runPage, 'report').click();
  await expect(lab.log).toHaveText('There is no output.');
  await lab.step(lab.runPage, 'load').click();
  await expect(lab.log).toContainText('loaded');
  await expect(lab.log).not.toContainText('not mended');
  await expect(lab.runPage.getByRole('group', { name: 'Traceback' })).toContainText('not mended');
  project.write({ '../mended': '' });
  await lab.press(lab.runPage, 'Resume');
  await expect.poll(statesIn(lab.runPage)).toEqual(['reused', 'succeeded', 'succeeded']);
  const [, failed] = await project.json('runs');
  await lab.step(lab.runPage, 'load').click();
  await expect(lab.runPage.getByRole('button', { name: 'Reused from' })).toContainText(failed.id);
  await lab.runPage.getByRole('button', { name: 'All steps' }).click();
  await tab('Metrics (1)');
  await expect(lab.runPage.getByRole('cell')).toHaveText(['total', 'report', '3']);
  await tab('Files (1)');
  await expect(lab.runPage.getByRole('cell')).toContainText(['rows.txt', 'load', 'Bring here']);
  await tab('Outputs (1)');
  await expect(lab.runPage.getByRole('cell')).toHaveText(['total', /int/, 'fit', /B$/, 'Download']);
  const download = page.waitForEvent('download');
  await lab.runPage.getByRole('link', { name: 'Download' }).click();
  expect(await (await download).failure()).toBeNull();

  await lab.showTab('n.ipynb');
  await lab.editCell(2, 'print("sum", total)');
  await lab.press(lab.pipeline, 'Run what changed');
  await expect(lab.log).toContainText('sum 3');
  await expect.poll(statesIn(lab.runPage)).toEqual(['reused', 'reused', 'succeeded']);

  await lab.execute('slipway:run-notebook', { path: 'copy/n.ipynb' });
  await lab.expectState('failed');
  await expect(lab.runPage.getByRole('listbox')).toHaveCount(0);
  await lab.showTab('n.ipynb');
  await expect(lab.chips).toHaveText(['load Reused', 'fit Reused', 'report Succeeded']);
});

test(
  'an Elyra pipeline opens from the file browser, and runs or names what cannot',
  { tag: '@long' },
  async ({ start, page }) => {
    const nodes = [
      { file: 'write.ipynb', op: 'notebook' },
      { file: 'read.py', op: 'python' }
    ];
    const lab = await start(
      new Project({
        'write.ipynb': notebook(['open("word.txt", "w").write("there")']),
        'read.py': 'import os\nprint(os.environ["GREETING"], open("word.txt").read())',
        'good.pipeline': elyraPipeline(nodes),
        'mixed.pipeline': elyraPipeline([...nodes, { file: 'plot.r', op: 'r' }]),
        'broken.pipeline': '{"pipelines": ['
      })
    );
    const view = page.locator('.jp-slipway-PipelineFile:visible');
    const file = (name: string) => page.locator('.jp-DirListing-item', { hasText: name });
    const open = (name: string) => file(name).dblclick();
    await open('broken.pipeline');
    await expect(view.getByRole('alert')).toContainText('broken.pipeline is not');

    await open('mixed.pipeline');
    await expect(view.getByRole('alert')).toContainText('"plot" cannot run. It is an R script');
    await expect(lab.step(view, 'plot').getByLabel('Cannot run')).toBeVisible();
    await expect(view.getByRole('button', { name: 'Run', exact: true })).toBeDisabled();

    await lab.contextMenu(file('mixed.pipeline'), 'Run with Slipway');
    await expect(lab.dialog).toContainText('"plot" cannot run');
    await page.keyboard.press('Escape');

    await open('good.pipeline');
    await lab.show('pipeline');
    await expect(lab.pipeline).toContainText('runs from its own tab');
    await view.getByLabel('GREETING').fill('hello');
    await lab.step(view, 'read').click();
    await expect(view.getByRole('region', { name: 'read' })).toContainText(
      /word\.txt.*python:3\.12/
    );
    await lab.press(view, 'Run');
    await expect(lab.log).toContainText('hello there');
    await lab.showTab('good.pipeline');
    await expect.poll(statesIn(view)).toEqual(['succeeded', 'succeeded']);
  }
);
