import type { Locator } from '@playwright/test';
import type { Lab } from './lab';

type AnyLab = Lab<{ url: string }>;

export function row(lab: AnyLab, kind: string, name: string): Locator {
  return lab.sidebar.locator(`[data-managed="${kind}"] [data-name="${name}"]`);
}

export function serverForm(lab: AnyLab): Locator {
  return lab.page.locator('.jp-slipway-ServerForm:visible');
}

export async function fill(within: Locator, fields: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(fields)) {
    const field = within.getByLabel(label, { exact: true });
    const isSelect = await field.evaluate(node => node.tagName === 'SELECT');
    await (isSelect ? field.selectOption(value) : field.fill(value));
  }
}
