import { expect } from '@playwright/test';
import { IMAGES, Profile } from '../tests/support/cluster';
import { notebook, parameters } from '../tests/support/notebooks';
import { test } from './lab';

let profile: Profile;
test.beforeEach(async () => void (profile = await Profile.create()));
test.afterEach(() => profile.remove());
test.use({ timezoneId: 'Europe/Berlin', locale: 'en-GB' });

test(
  'a notebook is scheduled, and its failure is announced when JupyterLab next opens',
  { tag: '@long' },
  async ({ start, page }) => {
    const saved = (code: string) => ({
      'report.ipynb': notebook([parameters('days = 7'), code], {
        slipway: { compute: { image: IMAGES.plain } }
      })
    });
    const project = profile.project(saved('print(1 / days)'));
    const lab = await start(project);
    const { dialog, sidebar } = lab;
    const file = page.locator('.jp-DirListing-item', { hasText: 'report.ipynb' });
    await lab.contextMenu(file, 'Schedule with Slipway…');
    await lab.press(dialog, 'Connect');

    await expect(dialog.getByLabel('Time zone')).toHaveValue('Europe/Berlin');
    await expect(dialog.getByRole('region', { name: 'Read live' })).toContainText(IMAGES.plain);
    await dialog.getByLabel('At', { exact: true }).fill('02:30');
    await expect(dialog).toContainText('There is no 02:30 that day, so that run is skipped.');
    await dialog.getByLabel('Repeat').selectOption('By cron');
    await dialog.getByLabel('Cron', { exact: true }).fill('0 12 30 2 *');
    await expect(dialog.getByRole('alert')).toContainText('never fires');
    await dialog.getByLabel('Cron', { exact: true }).fill('0 12 29 2 *');
    await expect(dialog.locator('time').first()).toHaveText(/29 Feb.*12:00/);
    await dialog.getByLabel('days', { exact: true }).fill('0');
    await expect(dialog.getByRole('region', { name: 'Frozen' })).toContainText('days = 0');
    await lab.press(dialog, 'Schedule');
    const row = sidebar.locator('.jp-slipway-ScheduleRow');
    await expect(row).toContainText(/Next: .*29 Feb/);

    await page.goto('about:blank');
    const [id] = profile.names('cronjobs');
    profile.kubectl('create', 'job', `${id}-1`, `--from=cronjob/${id}`);
    profile.kubectl('wait', `job/${id}-1`, '--for=condition=Failed', '--timeout=90s');
    project.write(saved('print(days)'));
    await lab.open();
    const toast = page.getByRole('alert').filter({ hasText: 'The scheduled run of report' });
    await lab.press(toast, 'Open');
    await expect(lab.runPage).toContainText('ZeroDivisionError');

    await lab.show('sidebar');
    await expect(row).toContainText('Last run: Failed');
    await expect(row).toContainText('The notebook has changed.');
    await row.getByRole('button', { name: /^report/ }).click();
    await lab.press(dialog, 'Update from notebook');
    await expect(row).not.toContainText('The notebook has changed.');
    await row.getByRole('switch').click();
    await expect(row).toContainText('Disabled');
    expect(profile.get('cronjob', id).spec.suspend).toBe(true);
    await row.hover();
    await lab.press(row, 'Delete');
    await lab.press(dialog, 'Delete');
    await expect(sidebar).toContainText('Nothing is scheduled');
  }
);
