import path from 'node:path';
import { expect } from '@playwright/test';
import { notebook, waitFor } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { Cells } from './cells';
import { test } from './lab';

function gated(cells: (gate: string) => string[]): Project {
  const project = new Project();
  project.write({ 'n.ipynb': notebook(cells(waitFor(path.join(project.top, 'go')))) });
  return project;
}

test(
  'cells that are away outlive a reload, and ask before they replace',
  { tag: '@long' },
  async ({ start }) => {
    const project = gated(gate => [
      'scores, rate = [1], 0.1',
      `from IPython.display import HTML\nbar = display(HTML("<b>0%</b>"), display_id=True)\nprint("begun")\n${gate}`,
      'bar.update(HTML("<b>100%</b>")); scores.append(2); rate = 0.2; best = 9; del bar',
      'scores.append("mine"); rate = 0.5',
      'print(scores, rate, best)'
    ]);
    const lab = await start(project, 'n.ipynb');
    const cells = new Cells(lab);
    await cells.run(0);
    await cells.send(1, 2, 'local');
    await expect(cells.output(1)).toHaveText(['0%', /begun/]);
    await expect(cells.strip(1)).toContainText('Running on this machine');
    await expect(cells.strip(2)).toContainText('Waits its turn');
    await cells.run(3);

    await lab.execute('docmanager:save');
    await lab.open('n.ipynb');
    await expect(cells.strip(1)).toContainText('Running on this machine');
    project.write({ '../go': '' });
    const choices = lab.dialog.getByRole('radiogroup');
    await expect(choices).toHaveText([/^rate.*assigned anew/, /^scores.*changed in place/]);
    await expect(cells.output(1)).toHaveText(['100%', /begun/]);
    await lab.press(lab.dialog, 'Decide later');
    await lab.press(cells.strip(2), 'Bring variables');
    await choices.first().getByLabel('Replace').check();
    await lab.press(lab.dialog, 'Bring variables');
    await expect(cells.strip(2)).toContainText('Kept as yours: scores');
    await cells.run(4);
    await expect(cells.output(4)).toContainText("[1, 'mine'] 0.2 9");
  }
);

test(
  'a failure and a cancel change nothing, and a restarted kernel gets the variables',
  { tag: '@long' },
  async ({ start }) => {
    const project = gated(gate => ['n = 1', 'n += 1', '1 / 0', gate, 'print(n)']);
    const lab = await start(project, 'n.ipynb');
    const cells = new Cells(lab);
    await cells.send(1, 1, 'local');
    await expect(lab.dialog).toContainText('The cells read n, which the kernel does not have');
    await lab.press(lab.dialog, 'Cancel');
    await cells.run(0);
    await cells.send(1, 3, 'local');
    await expect(cells.output(2)).toContainText('ZeroDivisionError');
    await expect(cells.strip(2)).toContainText('Nothing in the kernel has changed');
    await expect(cells.strip(3)).toHaveText('Not run');

    await cells.send(3, 3, 'local');
    await lab.press(cells.strip(3), 'Open run');
    await lab.expectState('running');
    await lab.showTab('n.ipynb');
    await lab.press(cells.strip(3), 'Cancel');
    await lab.press(lab.dialog, 'Cancel run');
    await expect(cells.strip(3)).toContainText('Cancelled on this machine');

    await cells.send(1, 1, 'local');
    await expect(cells.strip(1)).toContainText('Now in the kernel: n');
    await lab.page.evaluate('jupyterapp.shell.currentWidget.sessionContext.restartKernel()');
    await lab.press(cells.strip(1), 'Open run');
    await lab.press(lab.runPage, 'Bring variables');
    await expect(cells.strip(1)).toBeVisible();
    await expect(cells.strip(1)).toContainText('Now in the kernel: n');
    await cells.run(4);
    await expect(cells.output(4)).toContainText('2');
  }
);
