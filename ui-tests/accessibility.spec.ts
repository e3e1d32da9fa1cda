import { expect, type Locator } from '@playwright/test';
import { CommandIDs } from '../src/ui/shell/ids';
import { TOKEN } from '../tests/support/jupyter';
import { notebook, parameters, step } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { auditDialog, auditPage, auditSidebars, expectAccessible, setTheme, THEMES } from './axe';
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

  // JupyterLab saves its layout a moment after each change.
  const workspace = `${lab.jupyter.url}lab/api/workspaces/default?token=${TOKEN}`;
  await expect
    .poll(async () => (await (await fetch(workspace)).json()).data['layout-restorer:data']?.left)
    .toMatchObject({ current: 'slipway-sidebar' });
  await lab.open();
  await expect(unfolded).toHaveText(titles);
  await expect(page.locator('#slipway-dashboard')).toBeAttached();
  await expect(page.locator('#slipway-profiles')).toContainText('Compute profiles');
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
