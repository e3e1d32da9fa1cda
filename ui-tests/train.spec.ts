import { expect } from '@playwright/test';
import { notebook, step } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { test } from './lab';

const FIT = 'import os\nprint("rank", os.environ["RANK"], "of", os.environ["WORLD_SIZE"], rows)';
const HUB = [
  { display_name: 'Pair', kubespawner_override: { extra_resource_limits: { 'amd.com/gpu': 2 } } },
  { display_name: 'Broken', kubespawner_override: { mem_limit: 'lots' } }
];

test('a step trains from the form, with an imported profile', async ({ start, page }) => {
  const cells = [step('load', 'rows = 3'), step('fit', FIT)];
  const lab = await start(new Project({ 'n.ipynb': notebook(cells) }), 'n.ipynb');
  const form = page.locator('.jp-slipway-Train');
  const profiles = page.locator('.jp-slipway-Profiles');

  await lab.cellMenu(1, 'Train This Step…');
  await expect(form).toContainText('imports neither PyTorch nor TensorFlow');
  await lab.press(form, 'Train');
  await form.getByLabel('Nodes').fill('two');
  await expect(form).toContainText('Write a whole number from 1 to 1000.');
  await form.getByLabel('Nodes').fill('2');
  await form.getByLabel('Framework').selectOption('PyTorch');

  await lab.press(form, 'Manage');
  await profiles.getByLabel('Profiles as JSON or YAML').fill(JSON.stringify(HUB));
  await expect(profiles).toContainText('"broken" is left out for its field mem_limit');
  await lab.press(profiles, 'Save in my settings');
  await expect(profiles.getByRole('row', { name: /Pair.*Your settings/ })).toBeVisible();
  await lab.showTab('Train n.ipynb');
  await form.getByLabel('Profile').selectOption('pair');
  await expect(form).toContainText('2 nodes × 2 processes = 4 ranks');

  // The form remembers, and the notebook is as it was.
  await form.getByLabel('GPUs per node').fill('1');
  await lab.showTab(/^n\.ipynb/);
  expect((await lab.document()).options).toEqual([null, null]);
  await lab.palette('Train…');
  await expect(form).toContainText('2 nodes × 1 process = 2 ranks');
  await lab.press(form, 'Save in the step');
  await expect(form.getByRole('button', { name: 'Saved in the step' })).toBeDisabled();
  await form.getByRole('button', { name: 'Train', exact: true }).dblclick();
  await expect(lab.log).toContainText('rank 0 of 2 3');
  await lab.expectState('succeeded');
  expect((await lab.jupyter.call('GET', 'runs')).runs).toHaveLength(1);

  await lab.showTab(/^n\.ipynb/);
  const compute = { profile: 'pair', gpus: '1' };
  const saved = { training: { framework: 'pytorch', nodes: 2 }, compute };
  expect((await lab.document()).options).toEqual([null, saved]);
  await lab.show('pipeline');
  await lab.press(lab.pipeline.getByRole('group', { name: 'Training' }), 'Remove');
  expect((await lab.document()).options).toEqual([null, { compute }]);
  await lab.execute('notebook:undo-cell-action');
  await expect(lab.pipeline).toContainText('Every run trains it on 2 nodes');
});
