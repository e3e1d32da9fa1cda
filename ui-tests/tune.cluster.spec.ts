import { expect } from '@playwright/test';
import { IMAGES, Profile } from '../tests/support/cluster';
import { notebook, parameters } from '../tests/support/notebooks';
import { test } from './lab';

let profile: Profile;
test.beforeEach(async () => void (profile = await Profile.create()));
test.afterEach(() => profile.remove());

test('an experiment is created from a notebook, which then takes the best values', async ({
  start,
  page
}) => {
  const defaults = "rate = 0.1  # of learning\nkernel = 'rbf'";
  const cells = [parameters(defaults), 'print(f"val_loss: {rate}")'];
  const file = notebook(cells, { slipway: { compute: { image: IMAGES.plain } } });
  const lab = await start(profile.project({ 'fit.ipynb': file }), 'fit.ipynb');
  await lab.contextMenu(page.locator('.jp-DirListing-item'), 'Tune with Slipway…');
  await lab.press(lab.dialog, 'Connect');

  const form = page.locator('.jp-slipway-Tune');
  const [rate, kernel] = ['rate', 'kernel'].map(name => form.getByRole('group', { name }));
  await expect(form.getByLabel('Metric')).toHaveValue('val_loss');
  await rate.getByRole('combobox').selectOption('Log range');
  await rate.getByLabel('From').fill('0');
  await expect(rate).toContainText('A log range of rate cannot reach 0; begin above 0.');
  await expect(form.getByText('cannot reach 0')).toHaveCount(1);
  await expect(form.getByRole('button', { name: 'Tune' })).toBeDisabled();
  await rate.getByLabel('From').fill('1e-4');
  await kernel.getByRole('combobox').selectOption('List');
  await kernel.getByLabel('Values').fill('rbf, a $(b)');
  await expect(form).toContainText('Ready to tune.');
  await lab.press(form, 'Tune');
  await expect(lab.runPage).toContainText('0 of 12 trials · Lowest val_loss');

  const { spec } = profile.get('experiments.kubeflow.org', 'fit');
  const odd = '%22a%20%24%28b%29%22';
  expect(spec.parameters.map((one: { feasibleSpace: object }) => one.feasibleSpace)).toEqual([
    { min: '0.0001', max: '1', distribution: 'logUniform' },
    { list: ['rbf', odd] }
  ]);

  // An Experiment's schema is open, so the job that Katib would make of it is checked too.
  const values: Record<string, string> = { 'trial-name': 'fit-abcdefgh', rate: '1', kernel: odd };
  const job = JSON.parse(
    JSON.stringify(spec.trialTemplate.trialSpec).replace(
      /\$\{trialParameters\.(.*?)\}/g,
      (_, name) => values[name]
    )
  );
  profile.apply({ ...job, metadata: { ...job.metadata, name: values['trial-name'] } });

  // The result is entered as a finished experiment has it: no controller runs here.
  const parameterAssignments = ['rate', 'kernel'].map(name => ({ name, value: values[name] }));
  const status = { currentOptimalTrial: { bestTrialName: 'fit-abcdefgh', parameterAssignments } };
  profile.kubectl(
    ...['patch', 'experiments.kubeflow.org', 'fit', '--subresource=status', '--type=merge'],
    `--patch=${JSON.stringify({ status })}`
  );
  await lab.press(lab.runPage, 'Use best parameters');
  const lines = lab.cell(0).locator('.cm-line');
  await expect(lines).toHaveText(['rate = 1.0  # of learning', "kernel = 'a $(b)'"]);
  await page.keyboard.press('ControlOrMeta+z');
  await expect(lines).toHaveText(defaults.split('\n'));

  await lab.execute('slipway:open-run', { id: values['trial-name'] });
  await expect(lab.log).toContainText('val_loss: 1.0');
  await lab.press(lab.runPage, 'A trial of the experiment fit');
  await lab.press(lab.runPage, 'Delete');
  await lab.press(lab.dialog, 'Delete');
  await lab.expectState('gone');
});
