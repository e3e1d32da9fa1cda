import type { NotebookPanel } from '@jupyterlab/notebook';
import { Model } from '../common/model';
import type { IViewModel } from '../common/view';
import type { IOpenNotebook } from '../outline/outlines';
import { PIPELINE_FILE_CLASS } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { PlanModel } from './plan-model';

export interface IShownNotebook extends IOpenNotebook {
  panel: NotebookPanel;
  plan: PlanModel;
}

interface IPipelineState {
  panel: NotebookPanel | null;
  /** Null while the notebook loads. */
  notebook: IShownNotebook | null;
  /** The id of its active cell. */
  activeCell: string | undefined;
  /** An Elyra pipeline is in front, and a second Run beside its own would mislead. */
  isPipelineFile: boolean;
}

/** Follows the current notebook, and the active cell in it. */
export class PipelineModel extends Model<IPipelineState> implements IViewModel {
  private visible = false;

  constructor(private readonly workbench: Workbench) {
    super({ panel: null, notebook: null, activeCell: undefined, isPipelineFile: false });
    const { notebooks, app } = workbench.lab;
    notebooks.currentChanged.connect(this.followCurrent, this);
    notebooks.activeCellChanged.connect(this.followActiveCell, this);
    app.shell.currentChanged?.connect(this.followTab, this);
    this.followCurrent();
    this.followTab();
  }

  dispose(): void {
    const { notebooks, app } = this.workbench.lab;
    notebooks.currentChanged.disconnect(this.followCurrent, this);
    notebooks.activeCellChanged.disconnect(this.followActiveCell, this);
    app.shell.currentChanged?.disconnect(this.followTab, this);
    this.state.notebook?.plan.dispose();
  }

  setVisible(visible: boolean): void {
    this.visible = visible;
    this.state.notebook?.plan.setVisible(visible);
  }

  private followTab(): void {
    const tab = this.workbench.lab.app.shell.currentWidget;
    this.update({ isPipelineFile: tab?.hasClass(PIPELINE_FILE_CLASS) ?? false });
  }

  private followCurrent(): void {
    const panel = this.workbench.lab.notebooks.currentWidget;
    this.state.notebook?.plan.dispose();
    this.update({ panel, notebook: null });
    void panel?.context.ready.then(() => {
      if (panel === this.state.panel && !panel.isDisposed && !this.state.notebook) {
        const open = this.workbench.outlines.of(panel);
        const plan = new PlanModel(this.workbench, open.outline);
        plan.setVisible(this.visible);
        const activeCell = panel.content.activeCell?.model.id;
        this.update({ notebook: { ...open, panel, plan }, activeCell });
      }
    });
  }

  /** Moving to another cell ends a choice made by name, unless that choice is what moved it. */
  private followActiveCell(): void {
    const { notebook } = this.state;
    const activeCell = notebook?.panel.content.activeCell?.model?.id;
    if (notebook && activeCell !== this.state.activeCell) {
      const { outline, cells, chosen } = notebook.outline.state;
      const head = outline?.steps.find(({ name }) => name === chosen)?.head;
      if (chosen !== null && cells[head ?? -1]?.id !== activeCell) {
        notebook.outline.update({ chosen: null });
      }
      this.update({ activeCell });
    }
  }
}
