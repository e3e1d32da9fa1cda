import { expect } from '@playwright/test';
import { notebook, parameters } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { test } from './lab';

/** Ten steps, each of which is kept as a checkpoint. Step 6 waits for the file `gate`. */
const TRAINING = `
import os, pathlib, time
rank = int(os.environ.get("RANK", 0))
os.makedirs("checkpoints", exist_ok=True)
for step in range(len(os.listdir("checkpoints")) if rank == 0 else 0, 10):
    while step == 6 and not os.path.exists(os.environ["GATE"]): time.sleep(0.05)
    print(f"rank={rank} step={step} loss={rate / (step + 1) + rank} val_loss={2 * rate / (step + 1)}")
    pathlib.Path("checkpoints", str(step)).touch()
`;

let project: Project;
// A training that waits must not outlive a test that failed.
test.afterEach(() => project.write({ go: '' }));

test(
  'a training is watched by rank, suspended, resumed and compared',
  { tag: '@long' },
  async ({ start, page }) => {
    project = new Project({ 'n.ipynb': notebook([parameters('rate = 1.0'), TRAINING]) });
    project.env.GATE = `${project.folder}/go`;
    const [lab, id] = await Promise.all([
      start(project),
      project.detach('n.ipynb', '--framework', 'pytorch', '--nodes', '2')
    ]);
    const { runPage } = lab;
    const show = (name: string) => runPage.getByRole('tab', { name }).click();
    const loss = runPage.getByRole('figure', { name: 'loss' });
    await lab.execute('slipway:open-run', { id });
    await expect(runPage).toContainText('PyTorch · 2 nodes × 1 process');
    await expect(lab.log).toContainText('rank=0 step=5');
    await expect(lab.log).not.toContainText('rank=1');
    await runPage.getByLabel('Rank').selectOption('All ranks');
    await expect(lab.log).toContainText('[rank 1] rank=1 step=5');
    await expect(lab.log).toContainText('[rank 0] rank=0 step=5');

    await show('Replicas (2)');
    await expect(runPage.getByRole('row', { name: 'worker-0' })).toContainText('Running');
    await lab.press(runPage, 'worker-0');
    await expect(lab.log).toContainText('rank=1 step=5');
    await expect(lab.log).not.toContainText('rank=0');
    await show('Charts');
    await expect(loss.getByRole('row').nth(1)).toContainText('1.167');
    await runPage.getByLabel('Rank').selectOption('0');
    await expect(loss.getByRole('row').nth(1)).toContainText('0.1667');
    await expect(loss.locator('canvas')).toBeVisible();
    await loss.getByRole('img').press('Home');
    await expect(loss.getByRole('status')).toHaveText('1step 02step 0');

    await show('Usage');
    await expect(runPage.getByRole('row', { name: 'worker-0' })).toContainText(/\d MiB/);
    await lab.press(runPage, 'worker-0');
    await expect(runPage.getByRole('heading', { name: 'worker-0' })).toBeVisible();
    await expect(runPage.getByRole('figure', { name: 'Memory' })).toContainText(/\d MiB/);
    expect((await lab.jupyter.call('GET', 'usage/runs')).runs).toMatchObject([
      { id, steps: [{ replicas: [{ name: 'master-0' }, { name: 'worker-0', state: 'live' }] }] }
    ]);
    await show('Charts');

    await lab.press(runPage, 'Suspend');
    await expect(lab.dialog).toContainText('checkpoint folder');
    await lab.press(lab.dialog, 'Suspend run');
    await lab.expectState('paused');
    project.write({ go: '' });
    await lab.press(runPage, 'Resume');
    await lab.expectState('succeeded');
    await expect(loss.getByRole('row', { name: 'val_loss' })).toContainText('0.2 step 9');

    await project.output('run', 'n.ipynb', '--param', 'rate=3');
    await lab.press(runPage, 'Compare…');
    await lab.dialog.getByRole('checkbox', { name: 'rate=3' }).check();
    await lab.press(lab.dialog, 'Compare');
    const cells = (name: string) => page.getByRole('row', { name }).getByRole('cell');
    await expect(cells('Parameter rate')).toHaveText(['1.0', '3']);
    await expect(cells('Last loss')).toHaveText(['0.1', '0.3']);
    await expect(cells('Size')).toHaveText(['2 × 1 · This machine', 'This machine']);
    await loss.getByLabel('Log scale').check();
    await expect(loss.getByRole('rowheader')).toHaveText([
      '#1 loss',
      '#1 val_loss',
      '#2 loss',
      '#2 val_loss'
    ]);
  }
);
