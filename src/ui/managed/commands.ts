import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import type { Widget } from '@lumino/widgets';
import { WidgetIDs } from '../shell/ids';
import { Pages } from '../shell/pages';
import { type Registry, textOf } from '../shell/registry';
import type { Workbench } from '../shell/workbench';

const NAME = { name: { type: 'string', description: 'Default: that of the one that is shown.' } };

/** Adds the commands of one kind of managed object. Its pages come back after a reload. */
export class ManagedCommands {
  private pages: Pages | undefined;

  constructor(
    private readonly registry: Registry,
    private readonly kind: string
  ) {}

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
    const { registry, kind } = this;
    const { lab, workbench } = registry;
    const pages = (this.pages = new Pages(lab, `slipway-${kind}-pages`, command));
    const execute = async (args: Args) => {
      const name = this.nameOf(args);
      if (name) {
        const look = { id: WidgetIDs.managed(kind, name), label: tabLabel(name) };
        await pages.show({ ...look, args: { name }, data: { name } }, async () =>
          load(await workbench(), name)
        );
      }
    };
    registry.add(command, { label, execute }, NAME, false);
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
    return textOf('name' in args ? args.name : this.pages?.shown.name) ?? null;
  }
}
