import type { WidgetTracker } from '@jupyterlab/apputils';
import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import type { Widget } from '@lumino/widgets';
import type * as Actions from './actions';
import { logoIcon } from './icons';
import { CommandIDs, WidgetIDs } from './ids';
import type { ILab } from './lab';
import { LazyPanel } from './lazy-panel';
import type { Workbench } from './workbench';

const RUN_ARGUMENTS = {
  id: { type: 'string', description: "The run's id. Default: the run that is shown." }
};
const NOTEBOOK_ARGUMENTS = {
  path: { type: 'string', description: 'Default: the current or the selected notebook.' },
  target: { enum: ['local', 'cluster'], description: 'Default: the target chosen in the panel.' }
};

export function addCommands(
  lab: ILab,
  workbench: () => Promise<Workbench>,
  pages: WidgetTracker<LazyPanel>
): void {
  const { app, trans, notebooks, browsers, palette } = lab;
  const category = trans.__('Slipway');

  type Options = Parameters<typeof app.commands.addCommand>[1];
  const add = (command: string, options: Options, properties: object = {}, listed = true) => {
    const describedBy = { args: { type: 'object', properties } } as Options['describedBy'];
    app.commands.addCommand(command, { ...options, describedBy });
    if (listed) {
      palette?.addItem({ command, category });
    }
  };
  const act = async <T>(action: (actions: typeof Actions, bench: Workbench) => Promise<T>) => {
    const [actions, bench] = await Promise.all([import('./actions'), workbench()]);
    return bench.reporting(() => action(actions, bench));
  };

  const run = (path: unknown, { target }: Args) =>
    typeof path === 'string'
      ? act((actions, bench) =>
          actions.runNotebook(
            bench,
            path,
            target === 'local' || target === 'cluster' ? target : undefined
          )
        )
      : undefined;
  const runLabels: Record<string, string> = {
    local: trans.__('Run Notebook on This Machine'),
    cluster: trans.__('Run Notebook on the Cluster'),
    toolbar: ''
  };
  add(
    CommandIDs.runNotebook,
    {
      label: ({ target, from }) =>
        runLabels[String(target ?? from)] ?? trans.__('Run Notebook with Slipway'),
      caption: trans.__('Run this notebook with Slipway'),
      icon: ({ from }) =>
        from
          ? logoIcon.bindprops({ stylesheet: from === 'menu' ? 'menuItem' : undefined })
          : undefined,
      isEnabled: ({ path }) => Boolean(path ?? notebooks.currentWidget),
      execute: args => run(args.path ?? notebooks.currentWidget?.context.path, args)
    },
    NOTEBOOK_ARGUMENTS
  );
  notebooks.currentChanged.connect(() => app.commands.notifyCommandChanged(CommandIDs.runNotebook));
  for (const target of ['local', 'cluster']) {
    palette?.addItem({ command: CommandIDs.runNotebook, args: { target }, category });
  }
  const selected = () =>
    [...(browsers?.tracker.currentWidget?.selectedItems() ?? [])].filter(
      item => item.type === 'notebook'
    );
  add(
    CommandIDs.runFile,
    {
      label: trans.__('Run with Slipway'),
      icon: logoIcon.bindprops({ stylesheet: 'menuItem' }),
      isEnabled: ({ path }) => Boolean(path) || selected().length === 1,
      execute: args => run(args.path ?? selected()[0]?.path, args)
    },
    NOTEBOOK_ARGUMENTS,
    false
  );

  /** Run rows and run pages carry their run's id and state. */
  const nodeOf = ({ from }: Args) =>
    from === 'menu'
      ? app.contextMenuHitTest(node => Boolean(node.dataset.run))
      : app.shell.currentWidget?.node;
  const idOf = (args: Args) => (typeof args.id === 'string' ? args.id : nodeOf(args)?.dataset.run);
  const addForRun = (
    command: string,
    label: string,
    execute: (id: string) => unknown,
    whileActive?: boolean
  ) =>
    add(
      command,
      {
        label,
        isEnabled: args =>
          Boolean(idOf(args)) &&
          (whileActive === undefined ||
            'id' in args ||
            nodeOf(args)?.dataset.active === String(whileActive)),
        execute: args => {
          const id = idOf(args);
          return id && execute(id);
        }
      },
      RUN_ARGUMENTS,
      command !== CommandIDs.openRun
    );
  const openPage = (widgetId: string, id: string, load: (host: Widget) => Promise<Widget>) => {
    const open = [...app.shell.widgets('main')].find(widget => widget.id === widgetId);
    const page: LazyPanel =
      (open as LazyPanel | undefined) ?? new LazyPanel(widgetId, () => load(page));
    if (!open) {
      page.node.dataset.run = page.title.label = id;
      page.title.icon = logoIcon;
      page.title.closable = true;
      app.shell.add(page, 'main');
    }
    app.shell.activateById(widgetId);
    return page;
  };

  addForRun(CommandIDs.openRun, trans.__('Open Run'), async id => {
    const page = openPage(WidgetIDs.run(id), id, async host =>
      (await import('../run-page/page')).createRunPage(await workbench(), id, host)
    );
    if (!pages.has(page)) {
      await pages.add(page);
    }
  });
  addForRun(CommandIDs.openExecutedNotebook, trans.__('Open Executed Notebook'), id => {
    openPage(WidgetIDs.executedNotebook(id), id, async host =>
      (await import('../run-page/executed-notebook')).createExecutedNotebook(
        await workbench(),
        id,
        host
      )
    );
  });
  addForRun(
    CommandIDs.bringFiles,
    trans.__('Bring Files Here'),
    id => act((a, bench) => a.bringFiles(bench, id)),
    false
  );
  addForRun(CommandIDs.runAgain, trans.__('Run Again'), id =>
    act((a, bench) => a.runAgain(bench, id))
  );
  addForRun(
    CommandIDs.cancelRun,
    trans.__('Cancel Run…'),
    id => act((a, bench) => a.cancelRun(bench, id)),
    true
  );
  addForRun(
    CommandIDs.deleteRun,
    trans.__('Delete Run…'),
    id => act((a, bench) => a.deleteRun(bench, id)),
    false
  );

  add(CommandIDs.showPipeline, {
    label: trans.__('Show Pipeline Panel'),
    execute: () => app.shell.activateById(WidgetIDs.pipeline)
  });
  add(CommandIDs.showRuns, {
    label: trans.__('Show Runs'),
    execute: () => app.shell.activateById(WidgetIDs.sidebar)
  });
  add(CommandIDs.connectCluster, {
    label: trans.__('Connect a Cluster…'),
    execute: () => act((a, bench) => a.connectCluster(bench))
  });
  add(CommandIDs.createStore, {
    label: trans.__('Create a Claim for the Store…'),
    execute: () => act((a, bench) => a.createStore(bench))
  });
  add(CommandIDs.doctor, {
    label: trans.__('Run Doctor'),
    execute: async () => {
      app.shell.activateById(WidgetIDs.sidebar);
      await (await workbench()).doctor.examine();
    }
  });
  add(CommandIDs.openSettings, {
    label: trans.__('Slipway Settings'),
    execute: () => app.commands.execute('settingeditor:open', { query: 'Slipway' })
  });
}
