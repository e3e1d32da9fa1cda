import { cpSync } from 'node:fs';
import path from 'node:path';
import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { Jupyter, TOKEN } from '../tests/support/jupyter';
import { type Project, REPOSITORY } from '../tests/support/project';

export function withExample(project: Project): Project {
  cpSync(path.join(REPOSITORY, 'examples'), project.folder, { recursive: true });
  return project;
}

/** JupyterLab in a browser, handled as a user would handle it. */
export class Lab<Server extends { url: string } = Jupyter> {
  readonly sidebar: Locator;
  readonly pipeline: Locator;
  readonly runPage: Locator;
  readonly log: Locator;
  readonly dialog: Locator;
  readonly runRows: Locator;
  readonly notebook: Locator;
  readonly chips: Locator;

  constructor(
    readonly page: Page,
    readonly jupyter: Server
  ) {
    this.sidebar = page.locator('#slipway-sidebar');
    this.pipeline = page.locator('#slipway-pipeline');
    this.runPage = page.locator('.jp-slipway-RunPage:visible');
    this.log = this.runPage.getByRole('log');
    this.dialog = page.locator('.jp-Dialog-content');
    this.runRows = this.sidebar.locator('.jp-slipway-RunRow');
    this.notebook = page.locator('.jp-NotebookPanel:has(.jp-Cell:visible)');
    this.chips = this.notebook.locator('.jp-slipway-Chip:visible');
  }

  async open(file?: string): Promise<void> {
    await this.page.goto(
      `${this.jupyter.url}lab${file ? `/tree/${encodeURI(file)}` : ''}?token=${TOKEN}`
    );
    await this.page.waitForFunction('window.jupyterapp?.restored.then(() => true)');
    await expect(this.page.locator('#jupyterlab-splash')).toHaveCount(0);
    if (file) {
      await expect(this.notebook.locator('.jp-Cell').first()).toBeVisible();
    }
  }

  /** JupyterLab saves its layout a moment after each change, so this waits until that holds `part`. */
  async reloadOnceSaved(part: object): Promise<void> {
    const workspace = `${this.jupyter.url}lab/api/workspaces/default?token=${TOKEN}`;
    await expect
      .poll(async () => (await (await fetch(workspace)).json()).data['layout-restorer:data'])
      .toMatchObject(part);
    await this.open();
  }

  async show(panel: 'sidebar' | 'pipeline'): Promise<void> {
    if (!(await this[panel].isVisible())) {
      await this.page.locator(`.lm-TabBar-tab[data-id="slipway-${panel}"]`).click();
    }
  }

  /** To the testbed, through the dialog, which must propose this namespace. */
  async connect(namespace: string): Promise<void> {
    await this.show('sidebar');
    await this.press(this.sidebar, 'Connect a cluster');
    await expect(this.dialog.getByLabel('Namespace')).toHaveValue(namespace);
    await this.press(this.dialog, 'Connect');
    await expect(this.sidebar).toContainText('Connected to testbed');
  }

  async showTab(label: string | RegExp): Promise<void> {
    await this.page
      .locator('#jp-main-dock-panel .lm-TabBar-tab', { hasText: label })
      .last()
      .click();
  }

  cell(index: number): Locator {
    return this.notebook.first().locator(`.jp-Cell[data-windowed-list-index="${index}"]`);
  }

  /** A step's row in a graph. */
  step(within: Locator, name: string): Locator {
    return within.locator(`[role="option"][data-step="${name}"]`);
  }

  /** Choose from the Slipway submenu of a cell's context menu. */
  async cellMenu(index: number, label: string): Promise<void> {
    await this.cell(index).locator('.cm-content').click({ button: 'right' });
    await this.page.locator('.lm-Menu-item[data-type="submenu"]', { hasText: 'Slipway' }).click();
    await this.page.locator('#slipway-cell-menu').getByText(label).click();
  }

  async execute(command: string, args: object = {}): Promise<void> {
    await this.page.evaluate(
      `jupyterapp.commands.execute(${JSON.stringify(command)}, ${JSON.stringify(args)}).then(() => null)`
    );
  }

  /** The current notebook as it would be saved now. */
  document(): Promise<{ dirty: boolean; tags: string[]; options: unknown[] }> {
    return this.page.evaluate(`(({ dirty, sharedModel: { cells } }) => ({
      dirty,
      tags: cells.map(cell => (cell.getMetadata('tags') ?? []).join(' ')),
      options: cells.map(cell => cell.getMetadata('slipway') ?? null)
    }))(jupyterapp.shell.currentWidget.context.model)`);
  }

  /** A notebook takes the focus a moment after it is shown, so the first try may type into nothing. */
  async editCell(index: number, source: string): Promise<void> {
    const editor = this.cell(index).locator('.cm-content');
    await expect(async () => {
      await editor.click();
      await editor.fill(source);
      await expect(editor.locator('.cm-line')).toHaveText(source.split('\n'), { timeout: 1000 });
    }).toPass();
  }

  /** The palette closes when a notebook that has just opened takes the focus. */
  async palette(label: string): Promise<void> {
    const input = this.page.locator('.lm-CommandPalette-input');
    const item = this.page.locator('.lm-CommandPalette-item', { hasText: label }).first();
    await expect(async () => {
      if (!(await input.isVisible())) {
        await this.page.keyboard.press('ControlOrMeta+Shift+C');
      }
      await input.fill(label, { timeout: 5000 });
      await item.click({ timeout: 5000 });
    }).toPass();
  }

  async contextMenu(on: Locator, label: string | RegExp): Promise<void> {
    await on.click({ button: 'right' });
    await this.page.getByRole('menuitem', { name: label }).click();
  }

  press(within: Locator, name: string): Promise<void> {
    return within.getByRole('button', { name, exact: true }).click();
  }

  async runFromPanel(): Promise<void> {
    await this.press(this.pipeline, 'Run');
  }

  expectState(state: string): Promise<void> {
    return expect(this.runPage).toHaveAttribute('data-state', state);
  }
}

/** `start` gives JupyterLab on a project. A script error from the extension fails the test. */
export const test = base.extend<{ start(project: Project, file?: string): Promise<Lab> }>({
  start: async ({ page }, use) => {
    const servers: Jupyter[] = [];
    const errors: string[] = [];
    page.on(
      'pageerror',
      error => error.stack?.includes('jupyterlab-slipway') && errors.push(error.stack)
    );
    await use(async (project, file) => {
      servers.push(await Jupyter.start(project));
      const lab = new Lab(page, servers.at(-1)!);
      await lab.open(file);
      return lab;
    });
    await page.close();
    await Promise.all(servers.map(server => server.stop()));
    expect(errors).toEqual([]);
  }
});
