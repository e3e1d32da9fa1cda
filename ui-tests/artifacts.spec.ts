import { existsSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect } from '@playwright/test';
import { notebook, parameters, step } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { test } from './lab';

const HOSTILE = '<img src=x onerror=alert(1)>.txt';
const MAKER = [
  parameters('count = 2'),
  step(
    'make',
    `open("table.csv", "w").write("a;b\\n" + "1,5;2\\n" * count)\nopen("${HOSTILE}", "w").write("x")`
  )
];

test(
  'an artifact is found, saved, used as an input and traced, and runs are compared',
  { tag: '@long' },
  async ({ start, page, context }) => {
    await context.grantPermissions(['clipboard-read', 'clipboard-write']);
    const project = new Project({
      'maker.ipynb': notebook(MAKER),
      'user.ipynb': notebook([step('first', 'pass'), step('sum', 'pass', { retries: 1 })]),
      '.gitignore': 'artifacts/'
    });
    await project.output('run', 'maker.ipynb');
    const lab = await start(project, 'user.ipynb');
    await lab.palette('Show Artifacts');
    const rows = lab.sidebar.locator('.jp-slipway-ItemRow');
    await expect(rows).toHaveText([
      /^table\.csv/,
      new RegExp(`^${HOSTILE.replace(/[()]/g, '\\$&')}`),
      /^maker-\w+\.ipynb/
    ]);
    await lab.sidebar.getByLabel('This notebook only').check();
    await expect(lab.sidebar).toContainText('Nothing matches.');
    await lab.sidebar.getByLabel('This notebook only').uncheck();
    await lab.sidebar.getByLabel('Search artifacts').fill('TABLE');
    await expect(rows).toHaveCount(1);

    await lab.contextMenu(rows, 'Save Artifact into the File Browser');
    await expect(page.getByText('Saved as /table.csv.')).toBeVisible();
    await lab.contextMenu(rows, "Copy Artifact's URI");
    await expect
      .poll(() => page.evaluate(() => navigator.clipboard.readText()))
      .toMatch(/^file:.*\/v1\/blobs\//);

    await lab.contextMenu(rows, "Use Artifact as a Step's Input…");
    await lab.dialog.getByLabel('Step of user.ipynb').selectOption('sum');
    await lab.press(lab.dialog, 'Use');
    await expect(lab.cell(1)).toContainText('read_csv');
    expect(await lab.document()).toMatchObject({
      tags: ['step:first', 'step:sum', ''],
      options: [null, { retries: 1 }, null]
    });
    await lab.editCell(2, 'print("sum", table["a"].sum())');
    await lab.execute('slipway:run-notebook');
    await lab.expectState('succeeded');
    await expect(lab.log).toContainText('sum 3.0');

    await lab.contextMenu(rows, 'Show Lineage');
    const nodes = lab.runPage.locator('.jp-slipway-LineageNode');
    await expect(nodes).toHaveText([/^make/, /^table\.csv/, /^sum/]);
    const chosen = lab.runPage.getByRole('complementary');
    await nodes.first().click();
    await lab.press(chosen, 'Expand down');
    await expect(nodes).toHaveCount(4);
    const { x, y, width } = (await nodes.first().boundingBox())!;
    await page.mouse.move(x + 5, y - 10);
    await page.mouse.down();
    await page.mouse.move(x + 45, y + 20, { steps: 4 });
    await page.mouse.up();
    expect(await nodes.first().boundingBox()).toMatchObject({ x: x + 40, y: y + 30 });
    await page.keyboard.press('-');
    expect((await nodes.first().boundingBox())!.width).toBeCloseTo(width / 1.25);

    project.write({ 'maker.ipynb': notebook([...MAKER, 'print("more")']) });
    await lab.press(chosen, 'Diff with the notebook now');
    await expect(chosen.getByRole('region', { name: 'Changes' })).toHaveText(
      /^Cell 3 was added\+ print\("more"\)$/
    );
    await lab.press(chosen, 'Reproduce');
    await lab.press(lab.dialog, 'Run again');
    await lab.expectState('succeeded');
    await expect(rows).toHaveCount(2);
    await project.output('run', 'maker.ipynb', '--param', 'count=3');
    const [changed, reproduced, , first] = await project.json('runs');
    const hashOf = async ({ id }: { id: string }) =>
      (await project.json('artifacts', id, '--kind', 'dataset'))[0].sha256;
    expect(await hashOf(reproduced)).toBe(await hashOf(first));
    await lab.execute('slipway:compare-runs', { ids: [first.id, changed.id] });
    await expect(lab.runPage).toContainText(
      /Parameter count23.*Code, from #1 to #2.*\+ print\("more"\)/s
    );
  }
);

test('cleaning removes old runs, and keeps a pinned one', { tag: '@long' }, async ({ start }) => {
  const project = new Project({ 'maker.ipynb': notebook(MAKER) });
  await project.output('run', 'maker.ipynb');
  await project.output('run', 'maker.ipynb', '--param', 'count=5000');
  const [doomed, kept] = await project.json('artifacts', '--kind', 'dataset');
  const then = new Date(Date.now() - 40 * 24 * 3600_000);
  project.stored().forEach(file => utimesSync(file, then, then));
  const lab = await start(project);
  await lab.execute('slipway:open-artifact', { id: kept.id });
  await lab.press(lab.runPage, 'Pin');
  await expect(lab.runPage.getByRole('button', { name: 'Unpin' })).toBeVisible();

  await lab.palette('Show Space and Clean Up Artifacts');
  await expect(lab.dialog.getByRole('row', { name: 'Other runs' })).toContainText('1 run');
  await lab.dialog.getByLabel('Runs').selectOption('30');
  await expect(lab.dialog.getByRole('row', { name: 'Can be removed' })).toContainText('1 run');
  await lab.press(lab.dialog, 'Clean up…');
  await lab.press(lab.dialog, 'Remove');
  await expect(lab.page.getByText(/Removed 1 run and \d+ kB/)).toBeVisible();
  const isStored = ({ sha256 }: { sha256: string }) =>
    existsSync(path.join(project.home, 'store/v1/blobs', sha256.slice(0, 2), sha256));
  expect([isStored(kept), isStored(doomed)]).toEqual([true, false]);
  await lab.show('sidebar');
  await expect(lab.runRows).toHaveCount(1);
});
