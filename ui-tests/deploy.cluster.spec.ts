import { expect } from '@playwright/test';
import { Profile } from '../tests/support/cluster';
import { notebook } from '../tests/support/notebooks';
import { test } from './lab';

let profile: Profile;
test.beforeEach(async () => void (profile = await Profile.create()));
test.afterEach(() => profile.remove());

test('a model of a local run becomes an InferenceService, which is updated and deleted', async ({
  start
}) => {
  profile.setQuota({ 'requests.memory': '3Gi' });
  const project = profile.project({
    'iris.ipynb': notebook(['import pickle\npickle.dump([], open("model.joblib", "wb"))'])
  });
  const [lab] = await Promise.all([start(project), project.output('run', 'iris.ipynb')]);
  const { dialog, sidebar, runPage } = lab;
  await lab.show('sidebar');
  await lab.press(sidebar, 'Connect a cluster');
  await lab.press(dialog, 'Connect');
  await lab.palette('Show Artifacts');
  await sidebar
    .locator('.jp-slipway-ItemRow', { hasText: 'model.joblib' })
    .getByRole('button')
    .first()
    .click();
  await lab.press(runPage, 'Deploy…');

  await expect(dialog.getByLabel('Format')).toHaveValue('sklearn');
  await dialog.getByLabel('Minimum replicas').fill('2');
  await expect(dialog).toContainText('Maximum replicas is not valid; write a whole number from 2');
  await dialog.getByLabel('Maximum replicas').fill('3');
  await expect(dialog.getByRole('alert')).toContainText('4 GiB of memory');
  await dialog.getByLabel('Memory').fill('512Mi');
  await lab.press(dialog, 'Deploy');

  await lab.expectState('starting');
  const { predictor } = profile.get('inferenceservice', 'iris').spec;
  expect(predictor).toMatchObject({
    minReplicas: 2,
    maxReplicas: 3,
    model: { modelFormat: { name: 'sklearn' }, resources: { limits: { memory: '512Mi' } } }
  });
  await expect(runPage).toContainText(predictor.model.storageUri);
  await runPage.getByRole('tab', { name: 'Lineage' }).click();
  await expect(runPage.locator('.jp-slipway-LineageNode').last()).toHaveText('irisServed model');

  await lab.press(runPage, 'Update…');
  await dialog.getByLabel('Maximum replicas').fill('5');
  await lab.press(dialog, 'Update');
  await expect
    .poll(() => profile.get('inferenceservice', 'iris').spec.predictor)
    .toEqual({ ...predictor, maxReplicas: 5 });

  await lab.press(runPage, 'Delete…');
  await lab.press(dialog, 'Delete');
  await lab.expectState('gone');
});
