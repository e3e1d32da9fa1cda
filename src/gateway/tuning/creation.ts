import { SlipwayError } from '../../contract/errors';
import type { Plan } from '../../contract/plan';
import type { Sweep, TuningFacts, TuningPreview } from '../../contract/tuning';
import { toYaml } from '../../core/kubernetes/yaml';
import type { Experiment } from '../../core/tuning/katib';
import { toExperiment } from '../../core/tuning/manifest';
import { factsOf } from '../../core/tuning/readings';
import { explainKatibRefusal } from '../../core/tuning/refusals';
import type { ISearch } from '../../core/tuning/search';
import { faultOf } from '../io/faults';
import { KubernetesError } from '../kubernetes/client';
import { ManagedObjects } from '../managed/objects';
import type { IDraft } from '../planning/draft';
import { completeSteps, requireClearance } from '../runs/preflight';
import { toLaunch } from '../runs/stored-run';
import { storeTemplate } from '../runs/template';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { prepare } from '../targets/cluster/preparation';
import { mark, markId, unmark, unmarkDeleted } from './marks';
import { countsFinishedJobs, fitSearch } from './room';

/** Stands in until the code is stored. */
const NO_TEMPLATE = { sha256: '0'.repeat(64), size: 0 };

/** One experiment on its way to the cluster. */
export class Creation {
  private readonly experiments: ManagedObjects<Experiment>;
  private readonly notes: string[];
  private yaml = '';

  constructor(
    private readonly target: ClusterTarget,
    private readonly sweep: Sweep,
    private readonly draft: IDraft,
    private search: ISearch
  ) {
    this.experiments = new ManagedObjects(target.client, 'experiment');
    this.notes = draft.warnings.map(({ message }) => message);
  }

  /** It stores and creates nothing. */
  async preview(): Promise<TuningPreview> {
    const refusal = await this.check().then(() => null, faultOf);
    const { search, yaml } = this;
    const notes = [...new Set([...search.notes, ...this.notes])];
    return { trials: search.trials, parallel: search.parallel, notes, refusal, yaml };
  }

  async create(requestId: string): Promise<void> {
    const { target, draft, experiments } = this;
    const { name } = this.sweep;
    const id = await markId(target, name, requestId);
    const isCreated = async () => factsOf((await experiments.find(name)) ?? {})?.id === id;
    if (await isCreated()) {
      return;
    }
    const { image } = (await this.check()).compute;
    await target.wake(image);
    await mark(target, id);
    try {
      const tuning = { id, name, metric: this.sweep.metric.trim() };
      const { template, plan } = await storeTemplate(target, draft, { tuning });
      await target.namespace.provideRunner();
      await this.send(await this.manifest(plan, { id, template }, true));
    } catch (error) {
      // The request may have arrived though its answer did not. Where nobody can tell, all stays.
      const hasArrived = await isCreated().catch(() => null);
      if (!hasArrived) {
        await (hasArrived === false && unmark(target, id).catch(() => undefined));
        throw error;
      }
    }
    await unmarkDeleted(target).catch(faultOf);
  }

  private async check() {
    const { target, draft } = this;
    await this.experiments.requireCreatable();
    const plan = { ...draft, steps: await completeSteps(target, draft.steps) };
    const [step] = plan.steps;
    this.notes.push(...(await requireClearance(target, this.sweep.name, plan, 'later')));
    const { scalable } = await this.prepare(plan, false);
    const demand = scalable.at(scalable.size);
    // A queue admits each trial whole, when there is room.
    if (!step.compute.queue) {
      this.search = await fitSearch(target.client, this.search, demand);
    }
    const experiment = await this.manifest(plan, { id: '', template: NO_TEMPLATE }, false);
    this.yaml = toYaml([experiment]);
    const accepted = await this.send(experiment, { dryRun: true });
    const logScales = ({ spec }: Experiment) =>
      spec?.parameters?.filter(one => one.feasibleSpace?.distribution === 'logUniform').length;
    if (logScales(accepted) !== logScales(experiment)) {
      throw new SlipwayError(
        'invalid',
        "This cluster's Katib is too old for log ranges; use a list, or a plain range."
      );
    }
    return step;
  }

  private async prepare(plan: Pick<Plan, 'kernel' | 'steps' | 'sharing'>, create: boolean) {
    const { target } = this;
    const store = { access: await target.lastingAccess({ create }), secretSettings: {} };
    const launch = toLaunch(plan, this.sweep.name, plan.steps[0], 1);
    return prepare(target.namespace, target.training, store, launch);
  }

  private async manifest(
    plan: Pick<Plan, 'kernel' | 'steps' | 'sharing'>,
    stored: Pick<TuningFacts, 'id' | 'template'>,
    create: boolean
  ): Promise<Experiment> {
    const [{ job }, isCounted] = await Promise.all([
      this.prepare(plan, create),
      countsFinishedJobs(this.target.client)
    ]);
    const [{ id: step, training: gang }] = plan.steps;
    const facts = { version: 1 as const, source: this.draft.file, ...stored };
    return toExperiment(this.sweep, this.search, facts, { job, step, gang, retain: !isCounted });
  }

  private async send(experiment: Experiment, options?: { dryRun: boolean }): Promise<Experiment> {
    try {
      return await this.experiments.create(experiment, options);
    } catch (error) {
      const message = error instanceof KubernetesError && explainKatibRefusal(error.detail);
      throw message ? new SlipwayError('invalid', message) : error;
    }
  }
}
