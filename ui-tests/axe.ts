import AxeBuilder from '@axe-core/playwright';
import { expect, type Locator } from '@playwright/test';
import type { Lab } from './lab';

export const THEMES = ['Light', 'Dark'] as const;

export async function setTheme(lab: Lab, theme: (typeof THEMES)[number]): Promise<void> {
  const name = `JupyterLab ${theme}`;
  await lab.execute('apputils:change-theme', { theme: name });
  await expect(lab.page.locator('body')).toHaveAttribute('data-jp-theme-name', name);
  await expect(lab.page.locator('#jupyterlab-splash')).toHaveCount(0);
}

/** Unfold every section, and those that then appear. */
export async function unfold(view: Locator): Promise<void> {
  const folded = view.locator('details:not([open]) > summary:visible');
  while (await folded.count()) {
    await folded.first().press('Enter');
  }
}

/** Once the view has loaded, axe finds nothing serious in it. The test goes on if it does. */
export async function expectAccessible(view: Locator, name: string): Promise<void> {
  const page = view.page();
  await expect(view).toContainText(/\w/);
  await expect(view.getByText(/^(Loading|Checking)…$/).filter({ visible: true })).toHaveCount(0);
  const hasAxe = await view.evaluate(node => {
    // JupyterLab's body has no height, so axe would take all text as clipped and judge no contrast.
    document.body.style.height = '100vh';
    document.querySelector('[data-audited]')?.removeAttribute('data-audited');
    node.setAttribute('data-audited', '');
    return 'axe' in window;
  });
  // Loading it afresh for each view would take longer than the checks.
  const axeSource = hasAxe ? ';' : undefined;
  const { violations, passes } = await new AxeBuilder({ page, axeSource })
    .include('[data-audited]')
    .options({ resultTypes: ['violations'], iframes: false })
    .setLegacyMode()
    .analyze();
  const faults = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map(node => `${id}: ${node.html.slice(0, 160)} ${node.failureSummary}`)
    );
  expect.soft(faults, name).toEqual([]);
  expect
    .soft(
      [...passes, ...violations].map(({ id }) => id),
      name
    )
    .toContain('color-contrast');
}

/** The page that a command shows, with each of its tabs. At its narrowest, nothing pushes it sideways. */
export async function auditPage(lab: Lab, command: string, args: object = {}): Promise<void> {
  const current = () => lab.page.evaluate<string>('jupyterapp.shell.currentWidget.id');
  const before = await current();
  await lab.execute(`slipway:${command}`, args);
  await expect.poll(current).not.toBe(before);
  const view = lab.page.locator(`[id="${await current()}"]`);
  const audit = async (name: string) => {
    await expectAccessible(view, name);
    if (await view.locator('details:not([open])').count()) {
      await unfold(view);
      await expectAccessible(view, `${name}, unfolded`);
    }
    const overflow = await view.evaluate(host => {
      const { width } = host.style;
      host.style.width = '380px';
      // A page that Lumino lays out does not follow a change of style alone.
      const top = host.querySelector(':scope > .jp-slipway-View > *');
      const excess = top ? top.scrollWidth - top.clientWidth : 0;
      host.style.width = width;
      return excess;
    });
    expect.soft(overflow, `${name}, narrow`).toBe(0);
  };
  await audit(command);
  const tabs = view.getByRole('tablist').first().getByRole('tab');
  for (let at = 1; at < (await tabs.count()); at += 1) {
    await tabs.nth(at - 1).press('ArrowRight');
    await expect(tabs.nth(at)).toHaveAttribute('aria-selected', 'true');
    await audit(`${command}: ${await tabs.nth(at).innerText()}`);
  }
  await lab.page.evaluate('jupyterapp.shell.currentWidget.close()');
  await expect(view).toHaveCount(0);
  await lab.page.evaluate(`jupyterapp.shell.activateById(${JSON.stringify(before)})`);
  await expect.poll(current).toBe(before);
}

/** The dialog that a command opens. Escape closes it. */
export async function auditDialog(lab: Lab, command: string, args: object = {}): Promise<void> {
  const closed = lab.execute(`slipway:${command}`, args);
  await auditOpenDialog(lab, command);
  // The first may only close a field's suggestions.
  await expect(async () => {
    await lab.page.keyboard.press('Escape');
    await expect(lab.dialog).toHaveCount(0, { timeout: 2000 });
  }).toPass({ timeout: 20_000 });
  await closed;
}

export async function auditOpenDialog(lab: Lab, name: string): Promise<void> {
  await expect(lab.dialog).toBeVisible();
  await expect(lab.dialog).not.toContainText('Slipway could not do that');
  await unfold(lab.dialog);
  await expectAccessible(lab.page.locator('.jp-Dialog'), name);
}

export async function auditSidebars(lab: Lab): Promise<void> {
  for (const panel of ['sidebar', 'pipeline'] as const) {
    await lab.show(panel);
    await expect(lab[panel].locator('summary').first()).toBeVisible();
    await unfold(lab[panel]);
    await expectAccessible(lab[panel], panel);
  }
}
