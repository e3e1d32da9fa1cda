import { WidgetTracker } from '@jupyterlab/apputils';
import type { DocumentWidget } from '@jupyterlab/docregistry';
import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import { logoIcon } from './icons';
import { CommandIDs, WidgetIDs } from './ids';
import { Pages } from './pages';
import { type Registry, textOf } from './registry';

const RUN_ARGUMENTS = {
  id: { type: 'string', description: "The run's id. Default: the run that is shown." }
};
const TABS = ['log', 'io', 'usage'];
const OPEN_ARGUMENTS = {
  ...RUN_ARGUMENTS,
  step: { type: 'string', description: 'The step to show.' },
  tab: { enum: TABS, description: 'With a step: its log, its inputs and outputs, or its usage.' }
};
const NOTEBOOK_ARGUMENTS = {
  path: { type: 'string', description: 'Default: the current or the selected notebook.' },
  target: {
    type: 'string',
    description: "local, cluster or a burst target's name. Default: the target chosen in the panel."
  }
};

export function addCommands(
  registry: Registry,
  pipelineFiles: WidgetTracker<DocumentWidget>
): void {
  const { lab, workbench } = registry;
  const { app, trans, notebooks, browsers } = lab;
  const add = registry.add.bind(registry);
  const act = registry.actor(() => import('./actions'));

  const currentPath = () =>
    (pipelineFiles.find(file => file === app.shell.currentWidget) ?? notebooks.currentWidget)
      ?.context.path;
  const run = (path: unknown, { target, from }: Args, reuse = false) =>
    typeof path === 'string'
      ? act(async (actions, bench) =>
          // The toolbar's button does not show where it will run.
          from === 'toolbar' && !(await actions.chooseFirstTarget(bench))
            ? undefined
            : actions.runNotebook(bench, path, {
                target: textOf(target),
                reuse
              })
        )
      : undefined;
  const runLabel = (target: string) =>
    target === 'local'
      ? trans.__('Run Notebook on This Machine')
      : target === 'cluster'
        ? trans.__('Run Notebook on the Cluster')
        : trans.__('Run Notebook on %1', target);
  add(
    CommandIDs.runNotebook,
    {
      label: ({ target, from }) =>
        typeof target === 'string'
          ? runLabel(target)
          : from === 'toolbar'
            ? ''
            : trans.__('Run Notebook with Slipway'),
      caption: trans.__('Run this notebook with Slipway'),
      icon: ({ from }) =>
        from
          ? logoIcon.bindprops({ stylesheet: from === 'menu' ? 'menuItem' : undefined })
          : undefined,
      isEnabled: ({ path }) => Boolean(path ?? currentPath()),
      execute: args => run(args.path ?? currentPath(), args)
    },
    NOTEBOOK_ARGUMENTS
  );
  notebooks.currentChanged.connect(() => app.commands.notifyCommandChanged(CommandIDs.runNotebook));
  for (const target of ['local', 'cluster']) {
    registry.list(CommandIDs.runNotebook, { target });
  }
  add(
    CommandIDs.runChanged,
    {
      label: trans.__('Run What Changed'),
      caption: trans.__(
        'Run with Slipway, reusing the steps that are the same as in an earlier run'
      ),
      isEnabled: ({ path }) => Boolean(path ?? currentPath()),
      execute: args => run(args.path ?? currentPath(), args, true)
    },
    NOTEBOOK_ARGUMENTS
  );
  const selected = () =>
    [...(browsers?.tracker.currentWidget?.selectedItems() ?? [])].filter(
      item => item.type === 'notebook' || /\.pipeline$/i.test(item.name)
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
    execute: (id: string, args: Args) => unknown,
    suits: (run: DOMStringMap) => boolean = () => true
  ) =>
    add(
      command,
      {
        label,
        isEnabled: args => Boolean(idOf(args)) && ('id' in args || suits(nodeOf(args)!.dataset)),
        execute: args => {
          const id = idOf(args);
          return id && execute(id, args);
        }
      },
      command === CommandIDs.openRun ? OPEN_ARGUMENTS : RUN_ARGUMENTS,
      command !== CommandIDs.openRun
    );
  const runPages = new Pages(lab, 'slipway-runs', CommandIDs.openRun);
  const executed = new Pages(lab, 'slipway-executed-notebooks', CommandIDs.openExecutedNotebook);
  // A restored page that is not in front keeps this label until it is shown.
  const ofRun = (id: string) => ({
    label: trans.__('Run: %1', id.replace(/-\w+$/, '')),
    args: { id },
    data: { run: id }
  });

  addForRun(CommandIDs.openRun, trans.__('Open Run'), async (id, { step, tab }) => {
    if (typeof step === 'string') {
      const place = { id, step, tab: TABS.find(one => one === tab) ?? 'log' };
      (await workbench()).wanted.update({ place });
    }
    await runPages.show({ id: WidgetIDs.run(id), ...ofRun(id) }, async host =>
      (await import('../run-page/page')).createRunPage(await workbench(), id, host)
    );
  });

  addForRun(CommandIDs.openExecutedNotebook, trans.__('Open Executed Notebook'), id =>
    executed.show({ id: WidgetIDs.executedNotebook(id), ...ofRun(id) }, async host =>
      (await import('../run-page/executed-notebook')).createExecutedNotebook(
        await workbench(),
        id,
        host
      )
    )
  );

  addForRun(
    CommandIDs.bringFiles,
    trans.__('Bring Files Here'),
    id => act((a, bench) => a.bringFiles(bench, id)),
    ({ active }) => active === 'false'
  );
  addForRun(CommandIDs.runAgain, trans.__('Run Again'), id =>
    act((a, bench) => a.runAgain(bench, id))
  );
  addForRun(CommandIDs.runAgainWith, trans.__('Run Again with Other Parameters…'), id =>
    act((a, bench) => a.runAgainWith(bench, id))
  );
  addForRun(
    CommandIDs.retryRun,
    trans.__('Retry Run'),
    id => act((a, bench) => a.retryRun(bench, id)),
    ({ state }) => state === 'failed' || state === 'cancelled'
  );
  addForRun(
    CommandIDs.suspendRun,
    trans.__('Suspend Run…'),
    id => act((a, bench) => a.suspendRun(bench, id)),
    ({ suspendable }) => suspendable === 'true'
  );
  addForRun(
    CommandIDs.resumeRun,
    trans.__('Resume Run'),
    id => act((a, bench) => a.resumeRun(bench, id)),
    ({ resumable }) => resumable === 'true'
  );
  addForRun(
    CommandIDs.cancelRun,
    trans.__('Cancel Run…'),
    id => act((a, bench) => a.cancelRun(bench, id)),
    ({ active }) => active === 'true'
  );
  addForRun(
    CommandIDs.deleteRun,
    trans.__('Delete Run…'),
    id => act((a, bench) => a.deleteRun(bench, id)),
    ({ active }) => active === 'false'
  );

  add(
    CommandIDs.showPipeline,
    {
      label: trans.__('Show Pipeline Panel'),
      execute: async ({ step }) => {
        app.shell.activateById(WidgetIDs.pipeline);
        const panel = notebooks.currentWidget;
        if (panel && typeof step === 'string') {
          (await workbench()).outlines.of(panel).outline.update({ chosen: step });
        }
      }
    },
    { step: { type: 'string', description: 'A step of the current notebook to select.' } }
  );
  add(CommandIDs.showRuns, {
    label: trans.__('Show Runs'),
    execute: () => app.shell.activateById(WidgetIDs.sidebar)
  });
  add(CommandIDs.connectCluster, {
    label: trans.__('Connect a Cluster…'),
    execute: () => act((a, bench) => a.connectCluster(bench))
  });
  for (const [action, label] of [
    ['signIn', trans.__('Sign In to the Cluster Again')],
    ['cancelSignIn', trans.__('Cancel Signing In')]
  ] as const) {
    add(
      CommandIDs[action],
      {
        label,
        execute: args => act((a, bench) => a[action](bench, args.context as string | undefined))
      },
      { context: { type: 'string', description: 'A context of the kubeconfig' } }
    );
  }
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
