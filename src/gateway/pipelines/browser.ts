import pLimit from 'p-limit';
import { type Problem, SlipwayError } from '../../contract/errors';
import type { Input, Output } from '../../contract/operations';
import {
  type PipelineRun,
  type PipelineRunDetail,
  PipelineStep,
  type PipelineStepLog
} from '../../contract/pipelines';
import { PipelineIndexEntry } from '../../contract/records';
import { type IKfpExperiment, type IKfpRun, irOf } from '../../core/pipelines/api';
import { endingOf, type IEnding } from '../../core/pipelines/argo';
import { foreignSteps, metricsOfRun } from '../../core/pipelines/foreign-steps';
import { hasEnded, stateOfRun, toRun } from '../../core/pipelines/listed';
import { type IWorkflow, RUN_LABEL } from '../../core/pipelines/sighting';
import { declaredParameters } from '../../core/pipelines/typed-values';
import { keys } from '../../core/store/layout';
import { readRecord } from '../stores/store';
import type { ClusterTarget } from '../targets/cluster/cluster';
import type { PipelinesClient } from './client';
import { RecordedRuns } from './recorded';
import { requireRun, specOf } from './starting';
import { readStepLog } from './step-log';

const AT_ONCE = 8;
const MOST_REMEMBERED = 2000;

/** What is learnt about a run from others than Pipelines. Once the run has ended, it stays true. */
interface IKnown {
  metrics?: Record<string, number>;
  /** Null: it has no workflow any more. */
  ending?: IEnding | null;
  own?: string | null;
}

/** Reads the runs of Pipelines, whoever started them. */
export class RunBrowser {
  private readonly recorded: RecordedRuns;
  private readonly known = new Map<string, IKnown>();

  constructor(private readonly target: ClusterTarget) {
    this.recorded = new RecordedRuns(target.host.env);
  }

  async list(wanted: Input<'pipelineRuns'>): Promise<Output<'pipelineRuns'>> {
    const client = await this.target.pipelines.require();
    const page = await client.runs(wanted);
    return { ...page, ...(await this.summaries(client, page.items)) };
  }

  async summary(client: PipelinesClient, run: IKfpRun): Promise<PipelineRun> {
    return (await this.summaries(client, [run])).items[0];
  }

  async detail(id: string): Promise<PipelineRunDetail> {
    const { client, run, spec, steps, summary, problem } = await this.study(id);
    const { pipeline_id: pipeline, pipeline_version_id: version } =
      run.pipeline_version_reference ?? {};
    const [experiment] = await Promise.all([
      run.experiment_id
        ? optional(client.json<IKfpExperiment>('GET', `experiments/${run.experiment_id}`))
        : undefined,
      this.learnOwners([run])
    ]);
    return {
      ...summary,
      run: this.about(run).own ?? null,
      metrics: problem ? null : metricsOfRun(steps),
      description: run.description ?? '',
      experimentName: experiment?.display_name ?? null,
      version: pipeline && version ? { pipeline, id: version } : null,
      parameters: declaredParameters(spec, run.runtime_config?.parameters),
      steps: steps.map(step => PipelineStep.parse(step)),
      metadataProblem: problem
    };
  }

  async log(id: string, stepId: string): Promise<PipelineStepLog> {
    const step = (await this.study(id)).steps.find(candidate => candidate.id === stepId);
    if (!step) {
      throw new SlipwayError(
        'not-found',
        `The run has no step "${stepId}"; choose one of its steps.`
      );
    }
    return readStepLog(this.target.client, () => this.target.store(), id, step);
  }

  private async study(id: string) {
    const client = await this.target.pipelines.require();
    const run = await requireRun(client, id);
    const [spec, { metadata, problem }] = await Promise.all([
      specOf(client, run),
      this.recorded.read(client.transport, run),
      this.learnEndings([run])
    ]);
    const summary = toRun(run, Date.now(), this.about(run).ending ?? undefined);
    const steps = foreignSteps(run, summary.state, irOf(spec), metadata);
    return { client, run, spec, steps, summary, problem };
  }

  private async summaries(client: PipelinesClient, runs: IKfpRun[]) {
    const problems: Problem[] = [];
    const metricsOf = async (run: IKfpRun) => {
      const known = this.about(run);
      const state = stateOfRun(run);
      if (known.metrics) {
        return known.metrics;
      }
      const { metadata, problem } = await this.recorded.read(client.transport, run, {
        ifMetrics: true
      });
      if (problem) {
        problems.push(problem);
        return null;
      }
      const spec = metadata.artifacts.length ? await specOf(client, run) : undefined;
      const metrics = metricsOfRun(foreignSteps(run, state, irOf(spec), metadata));
      known.metrics = hasEnded(state) ? metrics : undefined;
      return metrics;
    };
    const [metrics] = await Promise.all([
      pLimit(AT_ONCE).map(runs, metricsOf),
      this.learnEndings(runs),
      this.learnOwners(runs)
    ]);
    const items = runs.map((run, index) => {
      const { ending, own = null } = this.about(run);
      return { ...toRun(run, Date.now(), ending ?? undefined), run: own, metrics: metrics[index] };
    });
    // One run that it does not know is no problem of the list's.
    return { items, metadataProblem: problems.find(({ code }) => code !== 'not-found') ?? null };
  }

  private async learnEndings(runs: IKfpRun[]): Promise<void> {
    const failed = runs.filter(
      run => stateOfRun(run) === 'failed' && this.about(run).ending === undefined
    );
    const labelSelector = `${RUN_LABEL} in (${failed.map(run => run.run_id).join(',')})`;
    const workflows = failed.length
      ? await optional(this.target.client.list<IWorkflow>('workflows', { labelSelector }))
      : undefined;
    for (const run of workflows ? failed : []) {
      const workflow = workflows!.find(
        ({ metadata }) => metadata?.labels?.[RUN_LABEL] === run.run_id
      );
      this.about(run).ending = workflow ? endingOf(workflow) : null;
    }
  }

  private async learnOwners(runs: IKfpRun[]): Promise<void> {
    const open = runs.filter(run => this.about(run).own === undefined);
    const store = open.length ? await optional(this.target.store()) : undefined;
    let isAnswering = true;
    await pLimit(AT_ONCE).map(store ? open : [], async run => {
      const entry = isAnswering
        ? await optional(
            readRecord(store!, keys.pipelineIndexEntry(run.run_id), PipelineIndexEntry)
          )
        : undefined;
      isAnswering &&= entry !== undefined;
      // A scheduled run is recorded only when its first step starts.
      if (entry || (entry === null && hasEnded(stateOfRun(run)))) {
        this.about(run).own = entry?.run ?? null;
      }
    });
  }

  /** A retry gives the run another history, and so a fresh entry. */
  private about(run: IKfpRun): IKnown {
    const key = `${run.run_id} ${run.state} ${run.state_history?.length}`;
    const known = this.known.get(key) ?? {};
    this.known.delete(key);
    this.known.set(key, known);
    if (this.known.size > MOST_REMEMBERED) {
      this.known.delete(this.known.keys().next().value!);
    }
    return known;
  }
}

/** Undefined where a source that only adds to the picture is away or closed to this account. */
function optional<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) =>
    error instanceof SlipwayError ? undefined : Promise.reject(error)
  );
}
