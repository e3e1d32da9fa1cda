import { WidgetTracker } from '@jupyterlab/apputils';
import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import type { Widget } from '@lumino/widgets';
import { WidgetIDs } from '../shell/ids';
import type { LazyPanel } from '../shell/lazy-panel';
import { showPage } from '../shell/pages';
import type { Registry } from '../shell/registry';
import type { Workbench } from '../shell/workbench';

const NAME = { name: { type: 'string', description: 'Default: that of the one that is shown.' } };

/** Adds the commands of one kind of managed object. Its pages come back after a reload. */
export class ManagedCommands {
  private readonly pages: WidgetTracker<LazyPanel>;

  constructor(
    private readonly registry: Registry,
    private readonly kind: string
  ) {
    this.pages = new WidgetTracker({ namespace: `slipway-${kind}-pages` });
  }

  /** Unfolds the kind's list in the sidebar. */
  addShow(command: string, label: string): void {
    const { lab, workbench } = this.registry;
    this.registry.add(command, {
      label,
      execute: async () => {
        lab.app.shell.activateById(WidgetIDs.sidebar);
        (await workbench()).workspace.show(this.kind);
      }
    });
  }

  addOpen(
    command: string,
    label: string,
    tabLabel: (name: string) => string,
    load: (workbench: Workbench, name: string) => Promise<Widget>
  ): void {
    const { registry, pages, kind } = this;
    const { lab, workbench } = registry;
    const execute = async (args: Args) => {
      const name = this.nameOf(args);
      if (name) {
        const look = { id: WidgetIDs.managed(kind, name), label: tabLabel(name), data: { name } };
        const page = showPage(lab, look, async () => load(await workbench(), name));
        if (!pages.has(page)) {
          await pages.add(page);
        }
      }
    };
    registry.add(command, { label, execute }, NAME, false);
    void lab.restorer?.restore(pages, {
      command,
      args: ({ node }) => ({ name: node.dataset.name }),
      name: page => page.id
    });
  }

  /** One that is about no single object. Its failure is shown. */
  addPlain(
    command: string,
    label: string,
    act: (workbench: Workbench, args: Args) => Promise<unknown>,
    properties: object = {}
  ): void {
    const execute = async (args: Args) => {
      const bench = await this.registry.workbench();
      return bench.reporting(() => act(bench, args));
    };
    this.registry.add(command, { label, execute }, properties);
  }

  /** One that acts on the named object or, from the palette, on the one whose page is shown. */
  addAction(
    command: string,
    label: string,
    act: (workbench: Workbench, name: string, args: Args) => Promise<unknown>,
    properties: object = {}
  ): void {
    this.registry.add(
      command,
      {
        label,
        isEnabled: args => this.nameOf(args) !== null,
        execute: async args => {
          const [name, bench] = [this.nameOf(args), await this.registry.workbench()];
          return name && bench.reporting(() => act(bench, name, args));
        }
      },
      { ...NAME, ...properties }
    );
  }

  private nameOf(args: Args): string | null {
    const { currentWidget } = this.registry.lab.app.shell;
    const { name } =
      'name' in args ? args : (this.pages.find(page => page === currentWidget)?.node.dataset ?? {});
    return typeof name === 'string' ? name : null;
  }
}
