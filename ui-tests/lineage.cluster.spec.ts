import { expect } from '@playwright/test';
import { IMAGES } from '../tests/support/cluster';
import { notebook, step } from '../tests/support/notebooks';
import { test } from './clusters';

const FITS = 'model.fit([[row[0]] for row in rows], [row[1] for row in rows])';

test('a model that a burst step trained leads to its dataset and its cell, and predicts in the kernel', async ({
  start,
  page,
  clusters: { profile, remote }
}) => {
  profile.apply(remote.secret('rented'));
  const cells = [
    step(
      'prepare',
      'rows = [[float(n) for n in line.split(",")] for line in open("houses.csv").readlines()[1:]]'
    ),
    step('train', 'from sklearn.linear_model import LinearRegression\nmodel = LinearRegression()', {
      compute: { burst: 'rented' }
    }),
    FITS,
    'print("trained")'
  ];
  const project = profile.project({
    'houses.csv': 'rooms,price\n1,120\n2,170\n3,220\n',
    'n.ipynb': notebook(cells, { slipway: { compute: { image: IMAGES.plain } } })
  });
  const running = project.output('run', 'n.ipynb', '--target', 'cluster');
  const lab = await start(project, 'n.ipynb');
  await lab.show('sidebar');
  await lab.press(lab.sidebar, 'Connect a cluster');
  await lab.press(lab.dialog, 'Connect');
  await lab.palette('Show Artifacts');
  await lab.sidebar.getByLabel('Type', { exact: true }).selectOption('Models');
  expect(await running).toBe('trained\n');

  const row = lab.sidebar.locator('.jp-slipway-ItemRow');
  await expect(row).toHaveText(/^modelModel .* train · on rented/);
  await row.getByRole('button').first().click();
  await expect(lab.runPage.getByRole('tabpanel')).toContainText('coef_');
  await lab.runPage.getByRole('tab', { name: 'Lineage' }).click();
  const nodes = lab.runPage.locator('.jp-slipway-LineageNode');
  await expect(nodes).toHaveText([
    /^houses\.csv/,
    new RegExp(`^prepareCluster: ${profile.name}`),
    /^trainBurst: rented/,
    /^model/
  ]);
  const chosen = lab.runPage.getByRole('complementary');
  await expect(chosen).toContainText(IMAGES.plain);
  await nodes.first().click();
  await lab.press(chosen, 'Preview');
  await expect(lab.runPage.getByRole('tabpanel')).toContainText(/rooms.*price.*120.*170.*220/s);

  await lab.showTab(/^model$/);
  await nodes.last().click();
  await lab.press(chosen, 'Go to cell');
  await expect(lab.notebook.locator('.jp-Cell.jp-mod-active .cm-content')).toHaveText(FITS);

  await lab.showTab(/^model$/);
  await lab.press(lab.runPage, 'Load into notebook');
  await expect(lab.cell(3)).toContainText('pickle');
  await expect(page.locator('.jp-Notebook-ExecutionIndicator')).toHaveAttribute(
    'data-status',
    'idle'
  );
  await lab.execute('notebook:run-cell-and-insert-below');
  await lab.editCell(4, 'round(model.predict([[10]])[0])');
  await lab.execute('notebook:run-cell');
  await expect(lab.cell(4).locator('.jp-OutputArea-output')).toHaveText('570');
});
