import path from 'node:path';
import { expect } from '@playwright/test';
import { notebook, waitFor } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { test } from './lab';

test(
  "a step's inputs, outputs and log show at its cell; the run is retried, and given other parameters",
  { tag: '@long' },
  async ({ start }) => {
    const project = new Project();
    const [go, mended] = ['go', 'mended'].map(name => path.join(project.top, name));
    project.write({
      'n.ipynb': notebook([
        { source: 'scale = 2', tags: ['parameters'] },
        { source: 'rows = [1, 2]', tags: ['step:load'] },
        {
          source: `print("total", scale * sum(rows))\n${waitFor(go)}\nassert os.path.exists("${mended}")\nopen("out.txt", "w").write("1")`,
          tags: ['step:fit']
        }
      ])
    });
    const lab = await start(project, 'n.ipynb');
    await lab.execute('slipway:run-notebook');
    await lab.showTab('n.ipynb');
    await lab.press(lab.cell(2), 'Details');
    const card = lab.notebook.getByRole('group', { name: 'fit in the latest run' });
    await expect(card.getByRole('definition')).toHaveText([
      'scale = 2rows from load',
      'Known when the step ends',
      'total 6'
    ]);
    project.write({ '../go': '' });
    await expect(card).toContainText('AssertionError');

    await lab.press(card, 'Log');
    await expect(lab.step(lab.runPage, 'fit')).toHaveAttribute('aria-selected', 'true');
    await expect(lab.log).toContainText('total 6');
    project.write({ '../mended': '' });
    await lab.press(lab.runPage, 'Resume');
    await expect(lab.step(lab.runPage, 'load')).toHaveAttribute('data-state', 'reused');
    await lab.expectState('succeeded');

    await lab.press(lab.runPage, 'Run again with other parameters…');
    await lab.dialog.getByLabel('scale').fill('ten');
    await lab.press(lab.dialog, 'Run');
    await expect(lab.dialog.getByRole('alert')).toHaveText('Correct what is marked.');
    await expect(lab.dialog.getByText('takes a whole number')).toHaveCount(1);
    await lab.dialog.getByLabel('scale').fill('10');
    await lab.press(lab.dialog, 'Run');
    await expect(lab.log).toContainText('total 30');
    await lab.expectState('succeeded');

    await lab.showTab('n.ipynb');
    await expect(card).toContainText('out.txt 1 B');
    await lab.press(card, 'Inputs');
    const rows = (name: string) => lab.runPage.getByRole('region', { name }).locator('tbody tr');
    await expect(rows('Inputs')).toContainText([
      'scaleParameter10Set for this run',
      'rowsVariable'
    ]);
    await lab.press(rows('Inputs'), 'load');
    await expect(rows('Outputs')).toHaveText(['rowsVariablefit']);
  }
);
