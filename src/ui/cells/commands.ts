import type { NotebookPanel } from '@jupyterlab/notebook';
import { logoIcon } from '../shell/icons';
import { CommandIDs } from '../shell/ids';
import { type Registry, textOf } from '../shell/registry';
import type { Workbench } from '../shell/workbench';
import { awaitedRuns } from './remembered';

/** Commands that run cells elsewhere with the kernel's variables, and bring theirs back. */
export function addCellsCommands(registry: Registry): void {
  const { app, trans, notebooks } = registry.lab;
  let loaded: Workbench | undefined;
  const act = registry.actor(() => import('./actions'));
  const shown = () => {
    const panel = notebooks.currentWidget;
    return panel === app.shell.currentWidget && panel?.context.isReady ? panel : null;
  };
  const menuLabel = (target = 'local') =>
    target === 'local'
      ? trans.__('Run Selected Cells There…')
      : target === 'cluster'
        ? trans.__('Run Selected Cells on the Cluster')
        : trans.__('Run Selected Cells on %1', target);

  registry.add(
    CommandIDs.runCells,
    {
      label: ({ from, ask }) =>
        ask
          ? trans.__('Run Selected Cells On…')
          : from
            ? menuLabel(loaded?.connection.target)
            : trans.__('Run Selected Cells There'),
      caption: trans.__(
        "Run these cells on a cluster with the kernel's variables, and bring back what they make"
      ),
      icon: ({ from }) => (from ? logoIcon.bindprops({ stylesheet: 'menuItem' }) : undefined),
      isEnabled: () => Boolean(shown()),
      execute: ({ target, ask }) => {
        const panel = shown();
        return panel && act((a, bench) => a.runCells(bench, panel, textOf(target), Boolean(ask)));
      }
    },
    {
      target: {
        type: 'string',
        description: "cluster, local or a burst target. Default: the panel's, unless it is local."
      },
      ask: { type: 'boolean', description: 'Ask for the target.' }
    }
  );
  registry.list(CommandIDs.runCells, { ask: 'true' });

  const runOf = (id: unknown) => textOf(id) ?? app.shell.currentWidget?.node.dataset.run;
  registry.add(
    CommandIDs.bringVariables,
    {
      label: trans.__('Bring Variables into the Kernel'),
      caption: trans.__("Load what a run's selected cells made into their notebook's kernel"),
      isEnabled: ({ id }) => Boolean(runOf(id)),
      execute: ({ id }) => {
        const run = runOf(id);
        return run && act((a, bench) => a.bringVariables(bench, run));
      }
    },
    { id: { type: 'string', description: "The run's id. Default: the run that is shown." } }
  );

  const takeUp = async (panel: NotebookPanel) => {
    loaded = await registry.workbench();
    if (awaitedRuns(panel.context.path).length) {
      await act((a, bench) => a.takeUpRuns(bench, panel));
    }
  };
  void app.restored.then(() => {
    notebooks.forEach(panel => void takeUp(panel));
    notebooks.widgetAdded.connect((_, panel) => void takeUp(panel), registry);
  });
}
