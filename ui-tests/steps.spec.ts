import { expect } from '@playwright/test';
import { writeSettings } from '../tests/support/jupyter';
import { type CellSpec, notebook } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { test } from './lab';

const heading = (text: string): CellSpec => ({ source: `# ${text}`, type: 'markdown' });
const step = (name: string, source: string): CellSpec => ({ source, tags: [`step:${name}`] });

test('steps are edited from the context menu, and each edit is undone in one step', async ({
  start,
  page
}) => {
  const cells = ['n = 3', heading('Load'), 'a = n', heading('Fit it'), 'b = a', 'c = 1'];
  const lab = await start(new Project({ 'n.ipynb': notebook(cells) }), 'n.ipynb');
  const expectTags = (...tags: string[]) =>
    expect.poll(async () => (await lab.document()).tags).toEqual(tags);
  await lab.show('pipeline');

  await lab.press(lab.pipeline, 'Suggest steps');
  await expect(lab.chips).toHaveText(['load', 'fit_it']);
  await lab.cellMenu(0, 'Suggest Steps');
  await expect(page.getByText('already has steps')).toBeVisible();
  await lab.palette('Undo Cell Operation');
  await expect(lab.chips).toHaveCount(0);

  await lab.cellMenu(0, 'Mark as Parameters');
  await lab.cellMenu(4, 'Start a Step Here…');
  await expect(lab.dialog.getByLabel('Step name')).toBeFocused();
  await page.keyboard.type('Fit a model\n');
  await expect(lab.dialog).toContainText('try fit_a_model');
  await lab.dialog.getByLabel('Step name').fill('fit');
  await lab.press(lab.dialog, 'Start step');
  await expect(lab.chips).toHaveText(['Parameters', 'load', 'fit']);

  await lab.cell(5).locator('.jp-InputPrompt').click();
  await lab.execute('slipway:start-step', { name: 'load' });
  await expect(lab.dialog).toContainText('already a step named load');
  await page.keyboard.press('Escape');
  await lab.execute('slipway:start-step', { name: 'last' });
  await lab.pipeline.getByLabel('Add an edge').selectOption('fit');
  await expect(lab.step(lab.pipeline, 'last')).toContainText('After fit');
  await lab.cell(4).locator('.jp-InputPrompt').click();
  await lab.execute('slipway:rename-step', { name: 'train' });
  await lab.execute('slipway:merge-step');
  await lab.execute('slipway:toggle-skip');
  await expect(lab.chips).toHaveText(['Parameters', 'load', 'Skipped', 'last']);

  const history = [
    ['', '', '', '', '', ''],
    ['parameters', '', '', '', '', ''],
    ['parameters', '', 'step:load', '', 'step:fit', ''],
    ['parameters', '', 'step:load', '', 'step:fit', 'step:last'],
    ['parameters', '', 'step:load', '', 'step:fit', 'step:last prev:fit'],
    ['parameters', '', 'step:load', '', 'step:train', 'step:last prev:train'],
    ['parameters', '', 'step:load', '', '', 'step:last prev:load'],
    ['parameters', '', 'step:load', '', 'skip', 'step:last prev:load']
  ];
  for (const tags of history.toReversed().slice(1)) {
    await page.keyboard.press('z');
    await expectTags(...tags);
  }
  for (const tags of history.slice(1)) {
    await page.keyboard.press('Shift+Z');
    await expectTags(...tags);
  }

  await lab.cell(2).locator('.jp-InputPrompt').click();
  await lab.execute('notebook:delete-cell');
  await expect(lab.cell(4)).toContainText('prev:load on cell 5 names no step above it');
  await expect(lab.pipeline.getByRole('button', { name: 'Run', exact: true })).toBeDisabled();
  await lab.press(lab.pipeline, 'Remove the edge from load');
  await expect(lab.pipeline.getByRole('button', { name: 'Run', exact: true })).toBeEnabled();
});

test(
  'the graph, the warnings and the settings of a step follow the notebook',
  { tag: '@long' },
  async ({ start, page }) => {
    const saved = notebook([
      step('load', 'rows = [1, 2]\nopen("rows.csv", "w").write("1")'),
      step(
        '<b>fit',
        'from sklearn.svm import SVC\nmodel = SVC()\nmodel.fit(rows, rows)\nscore = 1'
      ),
      step('report', 'print(1)')
    ]);
    Object.assign(saved.cells[1].metadata, {
      slipway: { later: 1, compute: { sharedMemory: '1Gi' } }
    });
    const lab = await start(new Project({ 'n.ipynb': saved }), 'n.ipynb');
    const edges = lab.pipeline.getByRole('group', { name: 'Waits for' });
    // JupyterLab itself writes what the kernel says of its language.
    await page.waitForFunction(
      'jupyterapp.shell.currentWidget.model.metadata.language_info?.version'
    );
    await lab.execute('docmanager:save');
    await lab.chips.filter({ hasText: '<b>fit' }).click();
    await expect(edges.getByRole('listitem')).toHaveText(['load rows']);
    await expect(lab.pipeline.getByLabel('model', { exact: true })).toBeChecked();

    await lab.pipeline.getByRole('listbox').focus();
    await page.keyboard.press('ArrowDown');
    await expect(edges).toContainText('it starts at once');
    await page.keyboard.press('Enter');
    await expect(lab.cell(2).locator('.cm-content')).toBeFocused();
    await expect(lab.pipeline).toContainText('Files');
    expect((await lab.document()).dirty).toBe(false);
    await lab.editCell(2, 'print(score, open("rows.csv").read())\nprint(typo)');
    await expect(edges.getByRole('listitem')).toContainText(['File: rows.csv', '<b>fit score']);
    await expect(lab.cell(2)).toContainText('Nothing defines typo');
    await lab.editCell(2, 'print(score');
    await expect(lab.cell(2).locator('.jp-slipway-CellWarning')).toHaveText([/Syntax error/]);
    await lab.editCell(2, 'print(score)');
    await expect(lab.notebook.locator('.jp-slipway-CellWarning')).toHaveCount(0);

    await lab.step(lab.pipeline, '<b>fit').click();
    await lab.pipeline.getByLabel('model', { exact: true }).uncheck();
    await lab.pipeline.getByLabel('score', { exact: true }).check();
    await lab.pipeline.getByLabel('Retries').fill('many');
    await expect(lab.pipeline).toContainText('a whole number up to 20');
    await lab.pipeline.getByLabel('Retries').fill('2');
    await lab.pipeline.getByLabel('Timeout').pressSequentially('1h 30m');
    await lab.pipeline.getByRole('heading', { name: 'Step compute' }).click();
    await lab.pipeline.getByLabel('Memory').fill('4GB');
    await expect(lab.pipeline.getByRole('button', { name: 'Run', exact: true })).toBeDisabled();
    await lab.pipeline.getByLabel('Memory').fill('4Gi');
    await lab.pipeline.getByLabel('Image', { exact: true }).pressSequentially('example.com/fit:1');
    await expect(lab.chips).toHaveText(['load', '<b>fit 4Gi, fit:1', 'report']);
    expect((await lab.document()).options).toEqual([
      null,
      {
        later: 1,
        compute: { sharedMemory: '1Gi', memory: '4Gi', image: 'example.com/fit:1' },
        retries: 2,
        timeout: 5400,
        outputs: { model: false, score: true }
      },
      null
    ]);
  }
);

test(
  'chips keep to their cells in a long notebook, in each of its views',
  { tag: '@long' },
  async ({ start, page }) => {
    const cells = Array.from({ length: 150 }, (_, at) =>
      at % 50 === 0 ? step(`s${at}`, `x${at} = 1`) : `x${at} = ${at === 101 ? 'typo' : 1}`
    );
    const project = new Project({ 'n.ipynb': notebook(cells) });
    writeSettings(project, '@jupyterlab/notebook-extension:tracker', { windowingMode: 'full' });
    const lab = await start(project, 'n.ipynb');
    const chipOf = (index: number) => lab.cell(index).locator('.jp-slipway-Chip');
    await lab.show('pipeline');
    for (const name of ['s100', 's0', 's100']) {
      await lab.step(lab.pipeline, name).click();
      await expect(lab.chips.filter({ hasText: name })).toBeInViewport();
    }
    await expect(lab.cell(101).locator('.jp-Cell-inputWrapper + * > *').first()).toContainText(
      'typo'
    );

    await lab.execute('notebook:move-cell-up');
    await expect(chipOf(99)).toHaveText('s100');
    await expect(chipOf(100)).toHaveCount(0);
    // JupyterLab 4.2 may leave the cell that took its place active.
    await lab.cell(99).locator('.jp-InputPrompt').click();
    await lab.execute('notebook:delete-cell');
    await expect(lab.pipeline.getByRole('listbox').getByRole('option')).toHaveCount(2);
    await expect(lab.cell(100)).toContainText('Nothing defines typo, which cell 101');

    await lab.step(lab.pipeline, 's0').click();
    await lab.execute('docmanager:clone');
    await expect(lab.chips.filter({ hasText: 's0' })).toHaveCount(2);
    await lab.execute('slipway:rename-step', { name: 'first' });
    await expect(lab.chips.filter({ hasText: 'first' })).toHaveCount(2);
    await lab.execute('application:close');
    await expect(page.locator('.jp-NotebookPanel')).toHaveCount(1);
    await lab.editCell(0, 'x0 = another_typo');
    await expect(lab.cell(0)).toContainText('Nothing defines another_typo');
  }
);
