import { PathExt } from '@jupyterlab/coreutils';
import { startsAround } from '../../core/notebook/step-starts';
import { editedCells, selectedCode } from '../steps/cells';
import type { ITrainTarget } from '../train/open';
import { logoIcon } from './icons';
import { CommandIDs, WidgetIDs } from './ids';
import { Pages } from './pages';
import { type Registry, textOf } from './registry';

const PATH = { type: 'string', description: 'A notebook or a .py file. Default: the current one.' };
const STEP = { type: 'string', description: "The step's name. Default: ask for it." };

const isScript = (path?: string) => /\.py$/i.test(path ?? '');

/** Commands that open the Train form, and the profiles that it offers. */
export function addTrainCommands(registry: Registry): void {
  const { lab, workbench } = registry;
  const { app, trans, notebooks, documents, browsers } = lab;
  const icon = logoIcon.bindprops({ stylesheet: 'menuItem' });
  const act = registry.actor(() => import('../train/open'));
  const forms = new Pages(lab, 'slipway-train-forms', CommandIDs.train);
  const show = (target: ITrainTarget) => {
    const label = trans.__('Train %1', PathExt.basename(target.path));
    return forms.show(
      { id: WidgetIDs.train(target.path), label, args: { ...target, from: 'layout' } },
      async host => (await import('../train/open')).createTrainForm(await workbench(), target, host)
    );
  };
  const open = async (target?: ITrainTarget) => {
    if (target && (await act((a, bench) => a.prepareTraining(bench, target.path)))) {
      // What was typed into it is remembered.
      forms.close(WidgetIDs.train(target.path));
      await show(target);
    }
  };
  const shownPath = () => {
    const shown = app.shell.currentWidget;
    return (shown && documents.contextForWidget(shown)?.path) ?? undefined;
  };
  const currentPath = () =>
    isScript(shownPath()) ? shownPath() : notebooks.currentWidget?.context.path;
  const shownNotebook = () => {
    const panel = notebooks.currentWidget;
    return panel === app.shell.currentWidget && panel?.context.isReady ? panel : null;
  };

  registry.add(
    CommandIDs.train,
    {
      label: ({ from }) => (from ? trans.__('Train with Slipway…') : trans.__('Train…')),
      caption: trans.__('Run this notebook or script as distributed training'),
      icon: ({ from }) => (from ? icon : undefined),
      isVisible: ({ from }) => from !== 'editor' || isScript(shownPath()),
      isEnabled: ({ path }) => Boolean(path ?? currentPath()),
      execute: ({ path: given, step, cells, from }) => {
        const path = textOf(given) ?? currentPath();
        const target = path ? { path, step: textOf(step) } : undefined;
        return target && from === 'layout'
          ? show({ ...target, cells: cells as string[] | undefined })
          : open(target);
      }
    },
    { path: PATH, step: STEP }
  );

  const step = () => {
    const panel = shownNotebook();
    const own =
      panel && startsAround(editedCells(panel.context.model), panel.content.activeCellIndex).own;
    return own ? { path: panel.context.path, step: own.name } : undefined;
  };
  registry.add(CommandIDs.trainStep, {
    label: trans.__('Train This Step…'),
    caption: trans.__(
      'Run the notebook, with the step that this cell is in as distributed training'
    ),
    isEnabled: () => Boolean(step()),
    execute: () => open(step())
  });

  const cells = () => {
    const panel = shownNotebook();
    const ids = panel
      ? selectedCode(panel.content).map(at => panel.content.widgets[at].model.id)
      : [];
    return panel && ids.length ? { path: panel.context.path, cells: ids } : undefined;
  };
  registry.add(CommandIDs.trainCells, {
    label: trans.__('Train Selected Cells…'),
    caption: trans.__('Run the cells above once, and then these as distributed training'),
    isEnabled: () => Boolean(cells()),
    execute: () => open(cells())
  });

  const file = (path: unknown) => {
    const selected = [...(browsers?.tracker.currentWidget?.selectedItems() ?? [])];
    const chosen = textOf(path) ?? (selected.length === 1 ? selected[0].path : undefined);
    return chosen ? { path: chosen } : undefined;
  };
  registry.add(
    CommandIDs.trainFile,
    {
      label: trans.__('Train with Slipway…'),
      icon,
      isEnabled: ({ path }) => Boolean(file(path)),
      execute: ({ path }) => open(file(path))
    },
    { path: { ...PATH, description: 'Default: the file that is selected in the file browser.' } },
    false
  );

  const pages = new Pages(lab, 'slipway-profiles', CommandIDs.showProfiles);
  registry.add(CommandIDs.showProfiles, {
    label: trans.__('Compute Profiles…'),
    caption: trans.__('List, import and share the sizes that steps can choose'),
    execute: async () => {
      const look = { id: WidgetIDs.profiles, label: trans.__('Compute Profiles') };
      await pages.show(look, async () =>
        (await import('../profiles/page')).createProfilesPage(await workbench())
      );
    }
  });
}
