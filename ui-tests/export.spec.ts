import { expect } from '@playwright/test';
import { notebook, parameters, step } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { test } from './lab';

test(
  'a step and the pipeline are exported beside the notebook',
  { tag: '@long' },
  async ({ start, page }) => {
    const cells = [parameters('rate = 0.5'), step('load', 'rows = 3'), step('fit', 'pass')];
    const project = new Project({ 'n.ipynb': notebook(cells), 'n.pipeline.yaml': 'mine' });
    const lab = await start(project, 'n.ipynb');

    await lab.editCell(2, 'print(rows * rate)');
    await lab.cellMenu(2, 'Export as Pipeline Step…');
    await expect(lab.dialog.getByLabel('What to export')).toHaveValue('fit');
    await lab.press(lab.dialog, 'Export');
    await expect(lab.dialog).toContainText('It cannot run yet.');
    await expect(lab.dialog.getByRole('row', { name: /^Inputs/ })).toContainText(
      /rows Artifact.*rate float/
    );
    await lab.press(lab.dialog, 'Close');
    await expect(page.locator('.jp-FileEditor:visible')).toContainText('The step fit of n.ipynb');
    expect(project.read('n.fit.component.yaml')).toContain('componentInputArtifact: rows');

    await lab.palette('Export Pipeline…');
    await lab.press(lab.dialog, 'Keep it');
    await lab.palette('Export Pipeline…');
    await expect(lab.dialog).toContainText('Replace n.pipeline.yaml?');
    expect(project.read('n.pipeline.yaml')).toBe('mine');
    await lab.press(lab.dialog, 'Replace');
    await expect(lab.dialog).toContainText('the ConfigMap slipway-runner');
    expect(project.read('n.pipeline.yaml')).toMatch(/dependentTasks:\s+- load/);
  }
);
