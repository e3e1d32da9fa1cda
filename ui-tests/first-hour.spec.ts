import { expect } from '@playwright/test';
import { notebook } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { test, withExample } from './lab';

test(
  'the examples split and run with nothing set up',
  { tag: '@long' },
  async ({ start, page }) => {
    const project = withExample(new Project({ 'flat.ipynb': notebook(['a = 1', 'b = a']) }));
    const lab = await start(project, 'house-prices.ipynb');
    await lab.show('pipeline');
    await lab.press(lab.pipeline, 'Suggest steps');
    await expect
      .poll(async () => (await lab.document()).tags.filter(tag => tag.startsWith('step:')))
      .toEqual(['step:load', 'step:train', 'step:plot', 'step:save']);
    await lab.runFromPanel();
    await lab.expectState('succeeded');
    await expect(lab.runPage).toContainText('4 of 4 done');
    await expect(lab.runPage).not.toContainText('beyond its bundle');

    await page.setViewportSize({ width: 900, height: 800 });
    const [steps, log] = await Promise.all(
      [lab.runPage.locator('nav'), lab.log].map(async part => (await part.boundingBox())!)
    );
    expect(log.y).toBeGreaterThan(steps.y + steps.height);
    await page.setViewportSize({ width: 1400, height: 900 });

    await lab.execute('docmanager:open', { path: 'hybrid.ipynb' });
    await expect(lab.step(lab.pipeline, 'train')).toContainText('rented-gpus');
    await lab.runFromPanel();
    await expect(lab.dialog).toContainText('There is no burst target rented-gpus');
    await lab.press(lab.dialog, 'Run without it');
    await expect(lab.log).toContainText('accuracy=0.9');
    await expect(lab.step(lab.pipeline, 'train')).not.toContainText('rented-gpus');

    await lab.execute('docmanager:open', { path: 'flat.ipynb' });
    await lab.press(lab.pipeline, 'Suggest steps');
    await expect(page.getByText('Steps begin at headings')).toBeVisible();
    expect((await lab.document()).tags).toEqual(['', '']);
  }
);
