import { expect } from '@playwright/test';
import { cellWritingEvents } from '../tests/support/event-files';
import { notebook } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { test } from './lab';
import { expectLoss } from './workspace';

test(
  'a local run opens in a TensorBoard that outlasts a reload',
  { tag: '@long' },
  async ({ start }) => {
    const lab = await start(new Project({ 'n.ipynb': notebook([cellWritingEvents()]) }), 'n.ipynb');
    await lab.execute('slipway:run-notebook');
    await lab.press(lab.runPage, 'TensorBoard');
    await expectLoss(lab);
    await lab.open();
    await lab.showTab('TensorBoard');
    await expectLoss(lab);
    await lab.execute('slipway:show-tensorboards');
    await lab.press(lab.sidebar.locator('[data-managed="tensorboard"]'), 'Stop');
    await expect(lab.runPage).toContainText('Stopped');
  }
);
