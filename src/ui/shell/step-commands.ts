import type { NotebookPanel } from '@jupyterlab/notebook';
import { codeCellFrom, namedCells, startsAround } from '../../core/notebook/step-starts';
import { type ICellTags, readTags } from '../../core/notebook/tags';
import { editedCells, selectedCode, tagsOf } from '../steps/cells';
import type * as Actions from './actions';
import { CommandIDs } from './ids';
import { type Registry, textOf } from './registry';
import type { Workbench } from './workbench';

const NAME_ARGUMENT = {
  name: { type: 'string', description: "The step's name. Default: ask for it." }
};

interface IStepCommand {
  label: string;
  caption: string;
  takesName?: boolean;
  isEnabled?(panel: NotebookPanel): boolean;
  isToggled?(panel: NotebookPanel): boolean;
  execute(actions: typeof Actions, bench: Workbench, panel: NotebookPanel, name?: string): unknown;
}

/** Commands that edit the steps of the current notebook, at its active cell. */
export function addStepCommands(registry: Registry): void {
  const { app, notebooks, trans } = registry.lab;
  const act = registry.actor(() => import('./actions'));
  const add = (id: string, command: IStepCommand) => {
    const { label, caption, takesName, isEnabled = () => true, isToggled } = command;
    const target = () => {
      const panel = notebooks.currentWidget;
      const isEditable = panel?.context.isReady && !panel.context.model.readOnly;
      const isShown = panel === app.shell.currentWidget;
      return isEditable && isShown && isEnabled(panel) ? panel : null;
    };
    registry.add(
      id,
      {
        label,
        caption,
        isEnabled: () => Boolean(target()),
        isToggled: isToggled && (() => Boolean(target() && isToggled(notebooks.currentWidget!))),
        execute: ({ name }) => {
          const panel = target();
          const given = textOf(name);
          return panel && act((actions, bench) => command.execute(actions, bench, panel, given));
        }
      },
      takesName ? NAME_ARGUMENT : {}
    );
  };

  add(CommandIDs.startStep, {
    label: trans.__('Start a Step Here…'),
    caption: trans.__('Make this cell the first of a new step'),
    takesName: true,
    isEnabled: panel => {
      const cells = editedCells(panel.context.model);
      const cell = codeCellFrom(cells, panel.content.activeCellIndex);
      return cell !== undefined && !namedCells(cells).some(start => start.cell === cell);
    },
    execute: (actions, bench, panel, name) => actions.startStep(bench, panel, name)
  });
  add(CommandIDs.renameStep, {
    label: trans.__('Rename Step…'),
    caption: trans.__('Rename the step that this cell is in'),
    takesName: true,
    isEnabled: panel => Boolean(around(panel).own),
    execute: (actions, bench, panel, name) => actions.renameStep(bench, panel, name)
  });
  add(CommandIDs.mergeStep, {
    label: trans.__('Merge with the Step Above'),
    caption: trans.__('Join the step that this cell is in to the one above it'),
    isEnabled: panel => Boolean(around(panel).above),
    execute: (actions, _, panel) => actions.mergeStep(panel)
  });
  add(CommandIDs.toggleSkip, {
    label: trans.__('Skip in Runs'),
    caption: trans.__('Leave the selected cells out of Slipway runs'),
    isEnabled: panel => selectedCode(panel.content).length > 0,
    isToggled: isSkipped,
    execute: (actions, _, panel) => actions.setSkipped(panel, !isSkipped(panel))
  });
  add(CommandIDs.toggleParameters, {
    label: trans.__('Mark as Parameters'),
    caption: trans.__("Make this cell's assignments the parameters of a run"),
    isEnabled: panel => panel.content.activeCell?.model.type === 'code',
    isToggled: isParameters,
    execute: (actions, _, panel) => actions.setParameters(panel, !isParameters(panel))
  });
  add(CommandIDs.suggestSteps, {
    label: trans.__('Suggest Steps'),
    caption: trans.__('Cut the notebook into steps at its headings'),
    execute: (actions, bench, panel) => actions.suggestSteps(bench, panel)
  });
}

function tagsAt({ context }: NotebookPanel, cell: number): ICellTags {
  return readTags(tagsOf(context.model.sharedModel.cells[cell]));
}

function around({ context, content }: NotebookPanel) {
  return startsAround(editedCells(context.model), content.activeCellIndex);
}

function isSkipped(panel: NotebookPanel): boolean {
  return selectedCode(panel.content).every(cell => tagsAt(panel, cell).skip);
}

function isParameters(panel: NotebookPanel): boolean {
  return tagsAt(panel, panel.content.activeCellIndex).isParameters;
}
