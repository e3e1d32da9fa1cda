import { expect, type Locator } from '@playwright/test';
import type { Lab } from './lab';

/** A notebook's cells, run in the kernel or sent elsewhere. */
export class Cells {
  constructor(private readonly lab: Lab) {}

  strip(index: number): Locator {
    return this.lab.cell(index).locator('.jp-slipway-Trip');
  }

  output(index: number): Locator {
    return this.lab.cell(index).locator('.jp-OutputArea-output');
  }

  async run(index: number): Promise<void> {
    await this.lab.page.evaluate('jupyterapp.shell.currentWidget.sessionContext.ready');
    await this.prompt(index).click();
    await this.lab.execute('notebook:run-cell');
    await expect(this.prompt(index)).toHaveText(/\d/);
  }

  /** The menu's own item asks for a target only while the panel's is local. */
  async send(first: number, last: number, target: string): Promise<void> {
    const { lab } = this;
    await this.prompt(first).click();
    await this.prompt(last).click({ modifiers: last > first ? ['Shift'] : [] });
    await (target === 'local'
      ? lab.contextMenu(this.prompt(last), 'Run Selected Cells There…')
      : lab.cellMenu(last, 'Run Selected Cells On…'));
    await lab.dialog.getByLabel('Target').selectOption(target);
    await lab.press(lab.dialog, 'Run');
  }

  private prompt(index: number): Locator {
    return this.lab.cell(index).locator('.jp-InputPrompt');
  }
}
