import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, type Locator } from '@playwright/test';
import { CommandIDs } from '../src/ui/shell/ids';
import { notebook, parameters, step, waitFor } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import {
  auditDialog,
  auditOpenDialog,
  auditPage,
  auditSidebars,
  expectAccessible,
  setTheme,
  THEMES
} from './axe';
import { Cells } from './cells';
import { elyraPipeline } from './elyra';
import { test } from './lab';

test('commands are registered, work from the keyboard, and their layout survives a reload', async ({
  start,
  page
}) => {
  const lab = await start(new Project());
  const registered = await page.evaluate<string[]>('jupyterapp.commands.listCommands()');
  expect(registered.filter(id => id.startsWith('slipway:')).sort()).toEqual(
    Object.values(CommandIDs).sort()
  );

  const choose = async (label: string, shown: Locator) => {
    const input = page.locator('.lm-CommandPalette-input');
    const active = page.locator('.lm-CommandPalette-item.lm-mod-active:visible');
    // The palette closes if anything takes the focus while JupyterLab settles.
    await expect(async () => {
      if (!(await input.isVisible())) {
        await page.keyboard.press('ControlOrMeta+Shift+C');
      }
      await input.fill(label, { timeout: 5000 });
      await expect(active).toContainText(label, { timeout: 5000 });
      await page.keyboard.press('Enter');
      await expect(shown).toBeAttached({ timeout: 15_000 });
    }).toPass();
  };
  for (const [label, id] of [
    ['Open Dashboard', 'slipway-dashboard'],
    ['Compute Profiles', 'slipway-profiles']
  ]) {
    await choose(label, page.locator(`#${id}`));
    await expect(page.locator(`#${id}`)).toBeFocused();
    expect(await page.evaluate('jupyterapp.shell.currentWidget.id')).toBe(id);
  }

  await choose('New TensorBoard', lab.dialog);
  await expect(lab.dialog.getByRole('button', { name: 'Create' })).toBeFocused();
  await page.keyboard.press('Tab');
  await expect(lab.dialog.getByLabel('Event files are')).toBeFocused();
  await page.keyboard.press('Escape');

  const summary = (title: string) => lab.sidebar.locator('summary', { hasText: title });
  const unfolded = lab.sidebar.locator('details[open] > summary > h3');
  await choose('Show TensorBoards', summary('TensorBoards'));
  await expect(summary('TensorBoards')).toBeFocused();
  await summary('Resources').press('Enter');
  await summary('Artifacts').press('Enter');
  const titles = ['Runs', 'Artifacts', 'Workspace', 'TensorBoards'];
  await expect(unfolded).toHaveText(titles);
  await expectAccessible(lab.sidebar, 'sidebar');

  await lab.reloadOnceSaved({ left: { current: 'slipway-sidebar' } });
  await expect(unfolded).toHaveText(titles);
  await expect(page.locator('#slipway-dashboard')).toBeAttached();
  await expect(page.locator('#slipway-profiles')).toContainText('Compute profiles');
});

const CURVES = notebook([
  step('load', 'import sys\nprint("careful", file=sys.stderr)'),
  step(
    'fit',
    'for epoch in 1, 2, 3:\n    print(f"epoch={epoch} loss={1 / epoch} val_loss={2 / epoch}")'
  ),
  step('judge', '1 / 0')
]);

test(
  "forms, and a page's tab and step, come back after a reload",
  { tag: '@long' },
  async ({ start, page }) => {
    const project = new Project({ 'fit.ipynb': CURVES });
    const [lab, id] = await Promise.all([start(project, 'fit.ipynb'), project.detach('fit.ipynb')]);
    const tab = lab.runPage.getByRole('tab', { selected: true });
    const form = page.locator('.jp-slipway-Train:visible');
    await lab.execute('slipway:open-run', { id });
    await lab.step(lab.runPage, 'fit').click();
    await lab.runPage.getByRole('tab', { name: 'Charts' }).click();
    await lab.execute('slipway:create-server');
    await lab.execute('slipway:train', { path: 'fit.ipynb', step: 'load' });
    await form.getByLabel('What trains').selectOption('The step fit');
    await form.getByLabel('Nodes').fill('3');

    await lab.reloadOnceSaved({ main: { current: expect.stringContaining('slipway-train') } });
    await expect(form.getByLabel('What trains')).toHaveValue('step:fit');
    await expect(form.getByLabel('Nodes')).toHaveValue('3');
    await lab.showTab('New server');
    await expect(form).toContainText('New notebook server');
    await lab.showTab(new RegExp(`${id}|Run: fit`));
    await expect(tab).toHaveText('Charts');
    await expect(lab.step(lab.runPage, 'fit')).toHaveAttribute('aria-selected', 'true');

    // A page that was closed begins afresh.
    await page.evaluate('jupyterapp.shell.currentWidget.close()');
    await expect(page.locator(`[id="slipway-run-${id}"]`)).toHaveCount(0);
    await lab.execute('slipway:open-run', { id });
    await expect(tab).toHaveText('Log');
  }
);

test('states and lines differ in more than colour', { tag: '@long' }, async ({ start }) => {
  const project = new Project({ 'fit.ipynb': CURVES });
  const [lab, id] = await Promise.all([start(project), project.detach('fit.ipynb')]);
  const { runPage, log } = lab;
  await lab.execute('slipway:open-run', { id });
  await lab.expectState('failed');
  await expect(lab.step(runPage, 'fit').getByRole('img', { name: 'Succeeded' })).toBeVisible();
  await expect(lab.step(runPage, 'judge').getByRole('img', { name: 'Failed' })).toBeVisible();
  await expect(runPage.getByRole('alert').locator('svg[data-kind="error"]')).toBeVisible();
  await expect(log.locator('[data-kind="stderr"]').first()).toHaveCSS(
    'border-left-style',
    'dotted'
  );

  await runPage.getByRole('tab', { name: 'Charts' }).click();
  const swatch = (name: string) =>
    runPage.getByRole('rowheader', { name, exact: true }).locator('path');
  await expect(swatch('loss')).toHaveCSS('stroke-dasharray', 'none');
  await expect(swatch('val_loss')).toHaveCSS('stroke-dasharray', '6px, 3px');

  // The machine's own use is not the test's to choose.
  await lab.page.route(/resources\/server/, async route => {
    const usage = await (await route.fetch()).json();
    Object.assign(usage.memory, { used: 95, of: 100 });
    Object.assign(usage.cpu, { used: 1, of: 100 });
    await route.fulfill({ json: usage });
  });
  await lab.show('sidebar');
  const warning = (name: string) =>
    lab.sidebar
      .locator('.jp-slipway-Server .jp-slipway-Gauge', { hasText: name })
      .getByRole('img', { name: 'At or near its limit' });
  await expect(warning('Memory').first()).toBeVisible();
  await expect(warning('CPU')).toHaveCount(0);
  await lab.page.unrouteAll({ behavior: 'ignoreErrors' });
});

const STEPS = notebook([
  parameters('rate = 0.1  # Of learning\nshuffle = True'),
  step(
    'load',
    'import pandas as pd\nrows = pd.DataFrame({"x": [1, 2, 3], "y": [2, 4, 7]})\nrows.to_csv("rows.csv")'
  ),
  step(
    'fit',
    `from sklearn.linear_model import LinearRegression
model = LinearRegression().fit(rows[["x"]], rows["y"])
for epoch in range(1, 4):
    print(f"epoch={epoch} loss={rate / epoch}")`
  ),
  step('judge', 'assert rate < 1, "It diverged"\nmodel.coef_')
]);

for (const theme of THEMES) {
  test(`axe finds nothing serious in a view: ${theme}`, { tag: '@long' }, async ({ start }) => {
    test.setTimeout(900_000);
    const project = new Project({ 'fit.ipynb': STEPS });
    await project.output('run', 'fit.ipynb');
    const [lab] = await Promise.all([
      start(project, 'fit.ipynb'),
      project.slipway('run', 'fit.ipynb', '--param', 'rate=2')
    ]);
    const [failed, passed] = (await project.json('runs')).map(({ id }: { id: string }) => id);
    const artifacts: { id: string; name: string }[] = await project.json('artifacts', passed);
    await setTheme(lab, theme);

    await auditSidebars(lab);
    await lab.runRows.first().hover();
    await expectAccessible(lab.runRows.first(), 'a row under the pointer');
    await expectAccessible(lab.chips.last(), 'a chip');
    await auditPage(lab, 'open-run', { id: passed });
    await auditPage(lab, 'open-run', { id: failed });
    await auditPage(lab, 'compare-runs', { ids: [passed, failed] });
    for (const name of ['model', 'rows.csv']) {
      await auditPage(lab, 'open-artifact', { id: artifacts.find(one => one.name === name)!.id });
    }
    for (const command of ['open-dashboard', 'show-profiles', 'train']) {
      await auditPage(lab, command);
    }
    await lab.cell(2).locator('.jp-InputPrompt').click();
    for (const command of ['rename-step', 'create-tensorboard', 'clean-store', 'export-pipeline']) {
      await auditDialog(lab, command);
    }
    for (const command of ['run-again-with', 'delete-run']) {
      await auditDialog(lab, command, { id: passed });
    }
  });
}

const CONFUSION = {
  annotationSpecs: [{ displayName: 'no' }, { displayName: 'yes' }],
  rows: [{ row: [9, 1] }, { row: [2, 8] }]
};
const ROC = [0, 0.5, 1].map(rate => ({ falsePositiveRate: rate, recall: Math.sqrt(rate) }));
const PREVIEWED = {
  'notes.md': '# Notes\n\nIt fits.',
  'log.txt': 'It fits.',
  'report.html': '<p>It fits.</p><script></script>',
  'plot.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>',
  'metrics.json': JSON.stringify({
    accuracy: 0.85,
    confidenceMetrics: ROC,
    confusionMatrix: CONFUSION
  })
};
const WRITER = notebook([
  step(
    'write',
    `for name, text in ${JSON.stringify(PREVIEWED)}.items():\n    with open(name, "w") as file: file.write(text)`
  )
]);

for (const theme of THEMES) {
  test(
    `axe finds nothing serious in previews and other pages: ${theme}`,
    { tag: '@long' },
    async ({ start, page }) => {
      test.setTimeout(900_000);
      const nodes = [
        { file: 'n.ipynb', op: 'notebook' },
        { file: 'plot.r', op: 'r' }
      ];
      const project = new Project({
        'n.ipynb': WRITER,
        'ranks.ipynb': notebook(['print("loss=2\\nloss=1")']),
        'mixed.pipeline': elyraPipeline(nodes)
      });
      await project.output('run', 'n.ipynb');
      const [lab] = await Promise.all([
        start(project, 'n.ipynb'),
        project.output('run', 'ranks.ipynb', '--framework', 'pytorch', '--nodes', '2')
      ]);
      const [trained, { id }] = await project.json('runs');
      const artifacts: { id: string; name: string }[] = await project.json('artifacts', id);
      const idOf = (name: string) => artifacts.find(one => one.name === name)!.id;
      await setTheme(lab, theme);

      for (const name of Object.keys(PREVIEWED)) {
        await lab.execute('slipway:open-artifact', { id: idOf(name) });
        await expect(page.getByRole('region', { name, exact: true })).toBeVisible();
        await expectAccessible(lab.runPage, name);
      }
      await lab.showTab('n.ipynb');
      await auditPage(lab, 'open-run', { id: trained.id });
      await auditPage(lab, 'open-executed-notebook', { id: trained.id });
      await auditPage(lab, 'open-local-tensorboard');
      await auditPage(lab, 'browse-pipelines');
      await auditDialog(lab, 'use-artifact', { id: idOf('log.txt') });
      await auditDialog(lab, 'compare-runs');
      project.write({ 'log.txt': 'Mine' });
      await auditDialog(lab, 'bring-files', { id });

      await lab.execute('slipway:show-profiles');
      const profiles = page.locator('.jp-slipway-Profiles');
      await profiles.getByLabel('Profiles as JSON or YAML').fill('[{"name": "big", "cpu": 8}]');
      await expect(profiles.getByRole('table', { name: 'Preview' })).toBeVisible();
      await expectAccessible(profiles, 'an import');
      await lab.execute('docmanager:open', { path: 'mixed.pipeline' });
      const elyra = page.locator('.jp-slipway-PipelineFile');
      await expect(elyra.getByRole('alert')).toContainText('cannot run');
      await expectAccessible(elyra, 'an Elyra pipeline');
    }
  );

  test(
    `axe finds nothing serious in a notebook's marks: ${theme}`,
    { tag: '@long' },
    async ({ start, page }) => {
      test.setTimeout(900_000);
      const project = new Project();
      const gate = waitFor(path.join(project.top, 'go'));
      project.write({
        'n.ipynb': notebook([
          step('load', 'rate = 1'),
          step('fit', `${gate}\nrate += 1`),
          'rate = 5'
        ]),
        '../go': ''
      });
      const [lab] = await Promise.all([
        start(project, 'n.ipynb'),
        project.output('run', 'n.ipynb')
      ]);
      rmSync(path.join(project.top, 'go'));
      await setTheme(lab, theme);
      await lab.press(lab.cell(1), 'Details');
      const card = page.locator('.jp-slipway-StepCard');
      await expect(card).toContainText('from load');
      await expectAccessible(card, "a step's card");

      const cells = new Cells(lab);
      await cells.run(0);
      await auditDialog(lab, 'run-cells');
      try {
        await cells.send(1, 1, 'local');
        await expect(cells.strip(1)).toContainText('Running on this machine');
        await expectAccessible(cells.strip(1), 'cells that are away');
        await expectAccessible(page.locator('#slipway-status'), 'the status bar');
        await lab.show('sidebar');
        const running = lab.sidebar.locator('.jp-slipway-RunningJobs');
        await expect(running).toContainText('MiB');
        await expectAccessible(running, "a running job's gauges");
        await cells.run(2);
      } finally {
        project.write({ '../go': '' });
      }
      await auditOpenDialog(lab, 'variables that changed meanwhile');
      await lab.press(lab.dialog, 'Bring variables');
      await expect(cells.strip(1)).toContainText('Kept as yours');
      await expectAccessible(cells.strip(1), 'cells that came back');

      await lab.editCell(2, 'rate = (');
      await expectAccessible(lab.cell(2).locator('.jp-slipway-CellWarnings'), "a cell's warning");
      await lab.editCell(2, 'rate = 5');
      const exported = lab.execute('slipway:export-step');
      await auditOpenDialog(lab, 'export-step');
      await lab.press(lab.dialog, 'Export');
      await exported;
      await expect(lab.dialog).toContainText('It cannot run yet.');
      await auditOpenDialog(lab, 'what was exported');
    }
  );
}
