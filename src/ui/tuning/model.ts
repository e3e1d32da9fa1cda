import type { NotebookPanel } from '@jupyterlab/notebook';
import { messageOf } from '../../contract/errors';
import type { Parameter } from '../../contract/plan';
import { Span, Sweep, type TuningPreview } from '../../contract/tuning';
import { notebookName } from '../../core/format';
import { toLabelName } from '../../core/kubernetes/names';
import { freeName } from '../../core/managed/names';
import { findMetrics, type IFoundMetric } from '../../core/tuning/metrics';
import { LONGEST_NAME, readSweep } from '../../core/tuning/search';
import { suggestSpan } from '../../core/tuning/suggestions';
import { Model } from '../common/model';
import { startOnce } from '../common/once';
import { withProgress } from '../common/progress';
import { liveDocument } from '../pipeline/document';
import { PlanModel } from '../pipeline/plan-model';
import { consentsForCluster } from '../secrets/consent';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';

interface ITuneState {
  /** With an empty name until the user types one. */
  sweep: Sweep;
  isSubmitting: boolean;
  refusal: string | null;
}

/** The last values of each open notebook's form. */
const remembered = new WeakMap<NotebookPanel['context'], Sweep>();

/** The Tune form's values. */
export class TuneModel extends Model<ITuneState> {
  readonly plan: PlanModel;
  readonly metrics: IFoundMetric[];
  readonly context: NotebookPanel['context'];

  constructor(
    private readonly workbench: Workbench,
    panel: NotebookPanel,
    private readonly onStarted: () => void
  ) {
    const metrics = metricsOf(panel);
    const { name: metric = '', goal } = metrics.at(0) ?? {};
    const fresh = Sweep.parse({ name: '', spans: {}, metric, goal: goal ?? 'maximize' });
    super({ sweep: remembered.get(panel.context) ?? fresh, isSubmitting: false, refusal: null });
    this.metrics = metrics;
    this.context = panel.context;
    this.plan = new PlanModel(workbench, workbench.outlines.of(panel).outline);
  }

  change(change: Partial<Sweep>): void {
    const goal = this.metrics.find(({ name }) => name === change.metric)?.goal;
    const sweep = { ...this.state.sweep, ...(goal && { goal }), ...change };
    remembered.set(this.context, { ...sweep, name: '' });
    this.update({ sweep, refusal: null });
  }

  /** Null leaves the parameter as it is. */
  changeSpan(parameter: Parameter, change: Partial<Span> | null): void {
    const { [parameter.name]: before, ...others } = this.state.sweep.spans;
    const isNew = change?.kind && change.kind !== before?.kind;
    const span = isNew ? suggestSpan(parameter, change.kind!) : { ...before, ...change };
    this.change({ spans: change ? { ...others, [parameter.name]: Span.parse(span) } : others });
  }

  /** What would be sent, without what the notebook no longer has. `taken` are experiments' names. */
  read(taken: string[]) {
    const { sweep: typed } = this.state;
    const { parameters = [], steps = [] } = this.plan.state.preview ?? {};
    const stem = toLabelName(notebookName(this.context.path), 'notebook');
    const spans = parameters.flatMap(({ name }) =>
      Object.hasOwn(typed.spans, name) ? [[name, typed.spans[name]] as const] : []
    );
    const sweep = {
      ...typed,
      name: typed.name.trim() || freeName(stem, taken, LONGEST_NAME),
      step: steps.some(({ name }) => name === typed.step) ? typed.step : '',
      spans: Object.fromEntries(spans)
    };
    const { problems } = readSweep(sweep, parameters);
    if (taken.includes(sweep.name)) {
      const { trans } = this.workbench.lab;
      problems.name = trans.__(
        'There is an experiment "%1" already; choose another name.',
        sweep.name
      );
    }
    return { sweep, problems };
  }

  /** The values that were typed into the Pipeline panel count for what is not searched. */
  fixedValues(): Record<string, string> {
    const { parameters = [] } = this.plan.state.preview ?? {};
    return this.workbench.typedParameters.get(this.context.path, parameters);
  }

  preview(sweep: Sweep): Promise<TuningPreview> {
    return this.workbench.client.call('previewTuning', this.request(sweep));
  }

  async submit(sweep: Sweep): Promise<void> {
    const { workbench, context } = this;
    const { client, lab } = workbench;
    this.update({ isSubmitting: true, refusal: null });
    try {
      await startOnce(`tune:${JSON.stringify(sweep)}`, async requestId => {
        const draft = { path: context.path, notebook: liveDocument(context.model) };
        if (await consentsForCluster(workbench, draft)) {
          const creating = client.call('createTuning', { ...this.request(sweep), requestId });
          const { name } = await withProgress(lab.trans.__('Starting the experiment…'), creating);
          await lab.app.commands.execute(CommandIDs.openExperiment, { name });
          this.onStarted();
        }
      });
    } catch (error) {
      this.update({ refusal: messageOf(error) });
    } finally {
      this.update({ isSubmitting: false });
    }
  }

  private request(sweep: Sweep) {
    const { path, model } = this.context;
    return {
      path: this.workbench.lab.app.serviceManager.contents.localPath(path),
      notebook: liveDocument(model),
      parameters: this.fixedValues(),
      sweep
    };
  }
}

function metricsOf({ context }: NotebookPanel): IFoundMetric[] {
  const cells = context.model.sharedModel.cells.filter(cell => cell.cell_type === 'code');
  const outputs = cells
    .flatMap(cell => ('getOutputs' in cell ? cell.getOutputs() : []))
    .map(({ text }) => [text ?? ''].flat().join(''));
  const sources = cells.map(cell => cell.getSource());
  return findMetrics(outputs, sources);
}
