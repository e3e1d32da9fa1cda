import path from 'node:path';
import { expect } from '@playwright/test';
import { notebook, parameters, waitFor } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { test, withExample } from './lab';

test('the example runs from the panel, and its results come home', async ({ start, page }) => {
  const project = withExample(new Project({ 'model.joblib': 'mine' }));
  const lab = await start(project, 'house-prices.ipynb');
  await lab.show('pipeline');
  await expect(lab.pipeline).toContainText('2 files');
  await expect(lab.pipeline.getByLabel('save_model')).toBeChecked();
  await lab.pipeline.getByLabel('trees').fill('many');
  await expect(lab.pipeline).toContainText('takes a whole number');
  await expect(lab.pipeline.getByRole('button', { name: 'Run', exact: true })).toBeDisabled();
  await lab.pipeline.getByLabel('trees').fill('30');
  await lab.runFromPanel();
  await lab.expectState('succeeded');
  await expect(lab.log).toContainText('trees=30 error=');

  await lab.runPage.getByRole('tab', { name: 'Files (1)' }).click();
  const download = page.waitForEvent('download');
  await lab.runPage.getByRole('link', { name: 'Download' }).click();
  expect([(await download).suggestedFilename(), await (await download).failure()]).toEqual([
    'model.joblib',
    null
  ]);
  await lab.press(lab.runPage, 'Bring files here');
  await expect(lab.dialog).toContainText('model.joblib');
  expect(project.read('model.joblib')).toBe('mine');
  await lab.press(lab.dialog, 'Replace');
  await expect.poll(() => project.read('model.joblib')).toContain('GradientBoostingRegressor');

  await lab.press(lab.runPage, 'Open executed notebook');
  const executed = page.locator('.jp-slipway-Executed');
  await expect(executed.locator('.jp-RenderedImage img')).toBeAttached();
  await expect(executed).toContainText('trees = 30');
  await executed.getByText('Save a copy').click();
  await expect(lab.notebook).toContainText('trees = 30');
});

test(
  'each way to run sends the live document, and a double click makes one run',
  { tag: '@long' },
  async ({ start, page }) => {
    const project = new Project({
      'n.ipynb': notebook(['print("saved")']),
      'closed.ipynb': `\uFEFF${JSON.stringify(notebook(['print("closed")']))}`,
      'corrupt.ipynb': '{"cells": ['
    });
    const lab = await start(project, 'n.ipynb');
    const ways = {
      toolbar: () => lab.notebook.locator('[data-jp-item-name="slipway-run"]').dblclick(),
      menu: () =>
        lab.contextMenu(
          lab.notebook.locator('.jp-InputPrompt').first(),
          'Run Notebook with Slipway'
        ),
      palette: () => lab.palette('Run Notebook on This Machine'),
      browser: () =>
        lab.contextMenu(
          page.locator('.jp-DirListing-item', { hasText: /^n\.ipynb/ }),
          'Run with Slipway'
        )
    };
    for (const [way, run] of Object.entries(ways)) {
      await lab.showTab('n.ipynb');
      await lab.editCell(0, `import time; time.sleep(1); print("unsaved ${way}")`);
      await run();
      await expect(lab.log).toContainText(`unsaved ${way}`);
    }
    expect(project.read('n.ipynb')).not.toContain('unsaved');

    await lab.contextMenu(
      page.locator('.jp-DirListing-item', { hasText: 'closed.ipynb' }),
      'Run with Slipway'
    );
    await expect(lab.log).toContainText('closed');
    await lab.contextMenu(
      page.locator('.jp-DirListing-item', { hasText: 'corrupt.ipynb' }),
      'Run with Slipway'
    );
    await expect(lab.dialog).toContainText('corrupt.ipynb is not valid JSON');
    expect(await project.json('runs')).toHaveLength(5);
  }
);

test('the log streams with colours and progress bars, and outlives the tab and the gateway', async ({
  start,
  page
}) => {
  const project = new Project();
  const cells = [
    'print("\\x1b[31mred alert\\x1b[0m <img src=x onerror=alert(1)>")\nfrom tqdm import tqdm\nfor _ in tqdm(range(50), mininterval=0): pass',
    waitFor(path.join(project.top, 'go')),
    'for i in range(20000): print("line", i)'
  ];
  project.write({ 'n.ipynb': notebook(cells) });
  const lab = await start(project, 'n.ipynb');
  await lab.palette('Run Notebook with Slipway');
  await expect(lab.log.locator('.ansi-red-fg')).toHaveText('red alert');
  await expect(lab.log).toContainText('<img src=x');
  await expect(lab.log.locator('.jp-slipway-Log-line', { hasText: '%|' })).toHaveText([
    /100%.*50\/50/
  ]);
  await lab.expectState('running');
  await expect(page.locator('#slipway-status')).toHaveText('1 active run');

  await lab.show('sidebar');
  await lab.jupyter.stop('SIGKILL');
  await expect(lab.sidebar).toContainText('Stale.');
  await expect(lab.runRows).toContainText('Running (stale)');
  await lab.jupyter.launch();
  await lab.open();
  await lab.show('sidebar');
  await lab.runRows.first().click();
  await expect(lab.log).toContainText('red alert');
  process.kill(lab.jupyter.gatewayPid(), 'SIGKILL');
  project.write({ '../go': '' });
  await lab.expectState('succeeded');
  await expect(lab.runRows).toHaveAttribute('data-state', 'succeeded');
  await expect(lab.log).toContainText('line 19999');
  expect(await lab.log.locator('.jp-slipway-Log-line').count()).toBeLessThan(200);

  await lab.runPage.getByLabel('Search the log').fill('LINE 1234');
  await expect(lab.runPage).toContainText('11 matching lines');
  await expect(lab.log.locator('mark').first()).toHaveText('line 1234');
});

test('a failure shows its traceback and leads to the cell and line', async ({ start, page }) => {
  const cells = [
    ...Array.from({ length: 40 }, (_, index) => `x = ${index}`),
    'y = 1\nif y:\n    z = y / 0',
    'print("never")'
  ];
  const lab = await start(new Project({ 'n.ipynb': notebook(cells) }));
  await lab.contextMenu(
    page.locator('.jp-DirListing-item', { hasText: 'n.ipynb' }),
    'Run with Slipway'
  );
  await expect(lab.runPage.getByRole('alert')).toContainText(
    'ZeroDivisionError in cell 41, line 3'
  );
  await expect(lab.runPage.getByRole('group', { name: 'Traceback' })).toContainText('z = y / 0');
  await lab.press(lab.runPage, 'Go to cell');
  await expect(lab.notebook.locator('.jp-Cell.jp-mod-active')).toContainText('z = y / 0');
  await expect(lab.notebook.locator('.jp-Cell.jp-mod-active')).toBeInViewport();
  await expect(page.locator('#jp-main-statusbar')).toContainText('Ln 3, Col 5');

  await lab.showTab('Run: n');
  await lab.press(lab.runPage, 'Open executed notebook');
  await expect(page.locator('.jp-slipway-Executed .jp-OutputArea-output')).toContainText(
    'division by zero'
  );
});

test(
  'Runs follows, searches, cancels, repeats and deletes',
  { tag: '@long' },
  async ({ start, page }) => {
    const project = new Project({
      'quick.ipynb': notebook([parameters('n = 1')]),
      '<b>slow 分析.ipynb': notebook(['import time; time.sleep(600)'])
    });
    const lab = await start(project);
    await lab.show('sidebar');
    await expect(lab.sidebar).toContainText('No runs yet');
    await expect(lab.sidebar.getByRole('button', { name: 'Connect a cluster' })).toHaveCount(1);
    await project.output('run', 'quick.ipynb', '--param', 'n=42');
    await project.detach('<b>slow 分析.ipynb');
    await expect(lab.runRows).toContainText([/<b>slow 分析.*Running/, /quick.*Succeeded/]);

    await lab.contextMenu(lab.runRows.first(), 'Cancel Run…');
    await lab.press(lab.dialog, 'Cancel run');
    await expect(lab.runRows.first()).toContainText('Cancelled');

    await lab.sidebar.getByLabel('Search runs').fill('n=42');
    await expect(lab.runRows).toHaveCount(1);
    await lab.contextMenu(lab.runRows.first(), /^Run Again$/);
    await expect(lab.runRows).toContainText(['Succeeded', 'Succeeded']);
    await lab.palette('Delete Run…');
    await lab.press(lab.dialog, 'Delete');
    await expect(lab.runRows).toHaveCount(1);
    await expect(lab.runPage).toHaveCount(0);

    await lab.palette('Run Doctor');
    await expect(lab.sidebar.locator('[data-status="ok"]')).toContainText([
      'Node.js',
      'Default kernel',
      'Local store'
    ]);
    await lab.press(lab.sidebar, 'Connect a cluster');
    await expect(page.getByText('has no kubeconfig')).toBeVisible();
  }
);

test(
  'choices are saved in the notebook, and the panel follows the current one',
  { tag: '@long' },
  async ({ start, page }) => {
    const project = new Project({
      'n.ipynb': notebook(['import os\nprint(open(".env").read(), os.environ["MODE"])']),
      '.env': 'A=1',
      'other.ipynb': notebook([parameters('depth = 2')])
    });
    const lab = await start(project, 'n.ipynb');
    await lab.show('pipeline');
    await expect(lab.pipeline).toContainText('Held back as credentials: .env');
    await lab.pipeline.getByLabel('.env').check();
    await expect(lab.pipeline).not.toContainText('Held back');
    await lab.pipeline.getByRole('heading', { name: 'Compute' }).click();
    await lab.press(lab.pipeline, 'Add a variable');
    await lab.pipeline.getByLabel('Name').pressSequentially('MODE');
    await lab.pipeline.getByLabel('Value').pressSequentially('very fast');
    await lab.palette('Save Notebook');
    // Not `poll`, which gives up if it reads the file half written.
    await expect(() =>
      expect(JSON.parse(project.read('n.ipynb')).metadata.slipway).toEqual({
        version: 1,
        compute: { env: [{ name: 'MODE', value: 'very fast' }] },
        include: ['.env']
      })
    ).toPass({ timeout: 45_000 });
    await lab.runFromPanel();
    await expect(lab.log).toContainText('A=1 very fast');

    await page.locator('.jp-DirListing-item', { hasText: 'other.ipynb' }).dblclick();
    await expect(lab.pipeline.getByLabel('depth')).toHaveValue('2');
    await lab.pipeline.getByLabel('depth').fill('7');
    await lab.editCell(0, 'width = 0.5\ndepth = 9');
    await expect(lab.pipeline.getByLabel('depth')).toHaveValue('9');
    await expect(lab.pipeline.getByLabel('width')).toHaveValue('0.5');
  }
);
