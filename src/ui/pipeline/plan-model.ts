import { type Notebook, NotebookActions } from '@jupyterlab/notebook';
import { messageOf } from '../../contract/errors';
import type { Request } from '../../contract/operations';
import type { Parameter, Preview } from '../../contract/plan';
import { notebookName } from '../../core/format';
import { Model } from '../common/model';
import type { IViewModel } from '../common/view';
import type { OutlineModel } from '../outline/model';
import { leavesServer } from '../secrets/consent';
import { decisions } from '../secrets/decisions';
import { shareEnvironment } from '../secrets/live-environment';
import type { Workbench } from '../shell/workbench';
import { planDocument } from './document';

/** A plan looks for files, and would hold up the outlines that follow the typing. */
const PAUSE_MS = 600;

interface IPlanState {
  typed: Record<string, string>;
  preview: Preview | null;
  problem: string | null;
}

/** A document's parameters and files. While it is visible, the outline is kept current too. */
export class PlanModel extends Model<IPlanState> implements IViewModel {
  private unwatch: (() => void) | null = null;
  private isAsking = false;
  /** The kernel may have variables that the gateway has not heard of. */
  private hasKernelRun = true;
  private timer: number | undefined;
  /** What the newest plan was asked for. Emptied when its answer may be out of date. */
  private asked: unknown[] = [];
  private readonly subscriptions: (() => void)[];

  constructor(
    private readonly workbench: Workbench,
    readonly outline: OutlineModel
  ) {
    super({ typed: {}, preview: null, problem: null });
    const { lab, connection, burst } = workbench;
    let { revision } = burst.state;
    lab.app.serviceManager.contents.fileChanged.connect(this.askAgain, this);
    NotebookActions.executed.connect(this.onExecuted, this);
    this.subscriptions = [
      decisions.subscribe(() => this.askAgain()),
      outline.subscribe(() => this.schedule()),
      connection.subscribe(() =>
        this.state.problem || outline.state.problem ? this.askAgain() : this.schedule()
      ),
      burst.subscribe(() => {
        if (revision !== burst.state.revision) {
          ({ revision } = burst.state);
          this.askAgain();
        }
      })
    ];
    if (outline.source) {
      this.subscriptions.push(outline.source.subscribe(() => clearTimeout(this.timer)));
    }
  }

  dispose(): void {
    this.workbench.lab.app.serviceManager.contents.fileChanged.disconnect(this.askAgain, this);
    NotebookActions.executed.disconnect(this.onExecuted, this);
    this.subscriptions.forEach(unsubscribe => unsubscribe());
    this.setVisible(false);
  }

  setVisible(visible: boolean): void {
    if (visible) {
      this.unwatch ??= this.outline.watch();
      this.askAgain();
    } else {
      const { unwatch } = this;
      this.unwatch = null;
      clearTimeout(this.timer);
      unwatch?.();
      this.workbench.resources.setEdited(this, null);
    }
  }

  /** Files that the document names may have changed. */
  askAgain(): void {
    this.asked = [];
    if (this.unwatch) {
      this.outline.refresh();
    }
  }

  setParameter(parameter: Parameter, text: string | undefined): void {
    this.workbench.typedParameters.set(this.outline.context.path, parameter, text);
    this.update({ typed: this.typedFor(this.state.preview) });
    this.schedule();
  }

  /** Tell the quota's gauges what would be run. */
  private showShare(draft: Request<'share'>): void {
    const { resources, lab } = this.workbench;
    const path = lab.app.serviceManager.contents.localPath(draft.path);
    const edited = { name: notebookName(path), draft: { ...draft, path }, rank: 0 };
    resources.setEdited(this, draft.target === 'cluster' && this.unwatch ? edited : null);
  }

  private onExecuted(_: unknown, { notebook }: { notebook: Notebook }): void {
    if (notebook.model === this.outline.context.model) {
      this.hasKernelRun = true;
      this.schedule();
    }
  }

  private async lookAtKernel(): Promise<void> {
    const { workbench, outline, state } = this;
    if (this.hasKernelRun && leavesServer(workbench.connection.target, state.preview)) {
      this.hasKernelRun = false;
      if (await shareEnvironment(workbench, outline.context.path)) {
        this.askAgain();
      }
    }
  }

  private typedFor(preview: Preview | null): Record<string, string> {
    return this.workbench.typedParameters.get(this.outline.context.path, preview?.parameters ?? []);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    const { outline, problem } = this.outline.state;
    // A plan would only be refused for what the outline says already.
    if (this.unwatch && outline && !problem && !outline.warnings.some(({ blocks }) => blocks)) {
      const isFirst = !this.state.preview && !this.asked.length;
      this.timer = window.setTimeout(() => this.plan(), isFirst ? 0 : PAUSE_MS);
    }
  }

  private async plan(): Promise<void> {
    void this.lookAtKernel();
    const { context, source } = this.outline;
    const { target } = this.workbench.connection;
    const question = [context.path, target, JSON.stringify(this.state.typed), source?.state];
    if (this.isAsking || question.every((part, index) => part === this.asked[index])) {
      return;
    }
    this.asked = question;
    this.isAsking = true;
    const draft = { path: context.path, notebook: source?.state, target };
    this.showShare(draft);
    const answer = await planDocument(this.workbench, draft).then(
      ({ preview }) => ({ preview, typed: this.typedFor(preview), problem: null }),
      (error: unknown) => ({ problem: messageOf(error) })
    );
    this.isAsking = false;
    if (question === this.asked) {
      this.update(answer);
    }
    // The document may have changed meanwhile.
    this.schedule();
  }
}
