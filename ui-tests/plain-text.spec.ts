import { expect } from '@playwright/test';
import { notebook, parameters, step } from '../tests/support/notebooks';
import { ODD_TEXT } from '../tests/support/odd-text';
import { Project } from '../tests/support/project';
import { test } from './lab';

test('markup stays text in every view of a run', { tag: '@long' }, async ({ start, page }) => {
  const file = `${ODD_TEXT}.ipynb`;
  const cells = [
    parameters(`name = ${JSON.stringify(ODD_TEXT)}`),
    step(ODD_TEXT, 'open(name, "w").write(name)\nprint(name)'),
    step('fail', 'raise ValueError(open(name).read())')
  ];
  const project = new Project({ [file]: notebook(cells) });
  const lab = await start(project);
  const markup = page.locator('img.odd');
  await lab.execute('docmanager:open', { path: file });
  await lab.show('pipeline');
  await expect(lab.pipeline).toContainText(ODD_TEXT);
  await expect(lab.chips.nth(1)).toContainText(ODD_TEXT);
  await lab.runFromPanel();
  await lab.expectState('failed');
  await expect(lab.log).toContainText(`ValueError: ${ODD_TEXT}`);
  await lab.show('sidebar');
  await expect(lab.runRows).toContainText(ODD_TEXT);
  for (const tab of await lab.runPage.getByRole('tab').all()) {
    await tab.click();
    await expect(lab.runPage.getByText('Loading…')).toHaveCount(0);
    await expect(markup).toHaveCount(0);
  }

  const [{ id }] = await project.json('artifacts');
  await lab.execute('slipway:show-lineage', { id });
  await expect(page.locator('.jp-slipway-LineageNode').first()).toBeVisible();
  await lab.execute('apputils:display-notifications');
  await expect(page.locator('.jp-Notification-List')).toContainText(ODD_TEXT);
  await expect(markup).toHaveCount(0);
});
