import type { NotebookPanel } from '@jupyterlab/notebook';
import { messageOf } from '../../contract/errors';
import { NOTEBOOK_OPTIONS_KEY, type NotebookOptions } from '../../contract/notebook';
import type { Parameter, Preview } from '../../contract/plan';
import { readOptions } from '../../core/notebook/read';
import { Model } from '../common/model';
import type { IViewModel } from '../common/view';
import type { Workbench } from '../shell/workbench';
import { liveDocument, planDocument } from './document';

const TYPING_MS = 300;

interface IPipelineState {
  panel: NotebookPanel | null;
  /** Null while the notebook loads, or if its settings cannot be read. */
  options: NotebookOptions | null;
  typed: Record<string, string>;
  preview: Preview | null;
  problem: string | null;
}

/** Follows the current notebook, and plans it again as it is edited. */
export class PipelineModel extends Model<IPipelineState> implements IViewModel {
  private visible = false;
  private timer: number | undefined;
  /** What the newest plan was asked for. A reply to any other question is late, and dropped. */
  private asked = '';
  private readonly unsubscribe: () => void;

  constructor(private readonly workbench: Workbench) {
    super({ panel: null, options: null, typed: {}, preview: null, problem: null });
    const { lab, connection } = workbench;
    lab.notebooks.currentChanged.connect(this.followCurrent, this);
    lab.app.serviceManager.contents.fileChanged.connect(this.planAgain, this);
    this.unsubscribe = connection.subscribe(() =>
      this.state.problem ? this.planAgain() : this.onEdit()
    );
    this.followCurrent();
  }

  dispose(): void {
    const { notebooks, app } = this.workbench.lab;
    notebooks.currentChanged.disconnect(this.followCurrent, this);
    app.serviceManager.contents.fileChanged.disconnect(this.planAgain, this);
    this.unsubscribe();
    this.attach(null);
  }

  setVisible(visible: boolean): void {
    this.visible = visible;
    this.planAgain();
  }

  setParameter(parameter: Parameter, text: string | undefined): void {
    this.workbench.typedParameters.set(this.state.panel!.context.path, parameter, text);
    this.onEdit();
  }

  /** Only what is set is saved, so that a notebook with nothing set stays as it was. */
  setOptions(changes: Partial<NotebookOptions>): void {
    const model = this.state.panel!.context.model;
    const isSet = ([, value]: [string, string | unknown[]]) => value.length > 0;
    const { version, compute, include } = { ...this.state.options!, ...changes };
    const chosen = Object.entries(compute).filter(isSet);
    const saved = {
      ...model.getMetadata(NOTEBOOK_OPTIONS_KEY),
      version,
      compute: Object.fromEntries(chosen),
      include
    };
    if (chosen.length || include.length || Object.keys(saved).length > 3) {
      model.setMetadata(NOTEBOOK_OPTIONS_KEY, saved);
    } else {
      model.deleteMetadata(NOTEBOOK_OPTIONS_KEY);
    }
  }

  private followCurrent(): void {
    const panel = this.workbench.lab.notebooks.currentWidget;
    this.attach(panel);
    void panel?.context.ready.then(() => this.onEdit());
  }

  private attach(panel: NotebookPanel | null): void {
    const before = this.state.panel?.context;
    before?.model?.contentChanged.disconnect(this.onEdit, this);
    before?.pathChanged.disconnect(this.onEdit, this);
    panel?.context.model.contentChanged.connect(this.onEdit, this);
    panel?.context.pathChanged.connect(this.onEdit, this);
    this.asked = '';
    this.update({ panel, options: null, typed: {}, preview: null, problem: null });
  }

  private typedFor(path: string, preview: Preview | null): Record<string, string> {
    return this.workbench.typedParameters.get(path, preview?.parameters ?? []);
  }

  private planAgain(): void {
    this.asked = '';
    this.onEdit();
  }

  private onEdit(): void {
    const context = this.state.panel?.context;
    if (!this.visible || !context?.isReady || context.isDisposed) {
      return;
    }
    const typed = this.typedFor(context.path, this.state.preview);
    try {
      this.update({ typed, options: readOptions(context.model.getMetadata(NOTEBOOK_OPTIONS_KEY)) });
    } catch (error) {
      this.update({ typed, options: null, problem: messageOf(error) });
    }
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.plan(), this.state.preview ? TYPING_MS : 0);
  }

  private async plan(): Promise<void> {
    const context = this.state.panel?.context;
    if (!context?.isReady || context.isDisposed) {
      return;
    }
    const notebook = liveDocument(context.model);
    const { target } = this.workbench.connection;
    const question = JSON.stringify([context.path, target, this.state.typed, notebook]);
    if (question === this.asked) {
      return;
    }
    this.asked = question;
    const answer = await planDocument(this.workbench, context.path, notebook, target).then(
      ({ preview }) => ({ preview, typed: this.typedFor(context.path, preview), problem: null }),
      (error: unknown) => ({ problem: messageOf(error) })
    );
    if (question === this.asked) {
      this.update(answer);
    }
  }
}
