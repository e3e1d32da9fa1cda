import type { V1CronJob, V1Job } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import { RunId } from '../../contract/records';
import type { Forecast, ScheduleFacts } from '../../contract/schedules';
import { targetsOf } from '../../core/burst/steps';
import { listed, notebookName } from '../../core/format';
import { createdAt } from '../../core/kubernetes/objects';
import { formatCron, parseCron } from '../../core/schedules/cron';
import {
  FACTS_ANNOTATION,
  SCHEDULE_LABEL,
  templateOf,
  toCronJob
} from '../../core/schedules/cron-job';
import { readFacts } from '../../core/schedules/facts';
import { forecast } from '../../core/schedules/forecast';
import { KEEP_FINISHED_SECONDS } from '../../core/workloads/workload';
import { faultOf } from '../io/faults';
import { tolerating } from '../kubernetes/client';
import type { IDraft } from '../planning/draft';
import { toLaunch } from '../runs/stored-run';
import { storeTemplate } from '../runs/template';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { prepare } from '../targets/cluster/preparation';
import {
  type IFiring,
  type IKeeper,
  type IKept,
  NO_FORECAST,
  type Terms,
  withNotes
} from './keeper';

/** Why a CronJob cannot run the draft. */
export function cronJobProblem({ steps, deploy }: IDraft): string | null {
  const [{ name, training, compute }] = steps;
  if (steps.length > 1) {
    return `A CronJob runs only one step, and this has ${steps.length}; merge them into one`;
  }
  if (deploy) {
    return 'A CronJob cannot deploy a model; remove the deploy from the notebook';
  }
  if (training) {
    return 'A CronJob cannot run distributed training; turn training off for the step';
  }
  const targets = targetsOf(compute);
  return targets.length
    ? `A CronJob cannot burst the step ${name} to ${listed(targets)}; have the step run only at home`
    : null;
}

export class CronJobs implements IKeeper {
  readonly engine = 'jobs';

  constructor(private readonly target: ClusterTarget) {}

  async own(): Promise<IKept[]> {
    const query = { labelSelector: SCHEDULE_LABEL };
    const found = await this.target.client.list<V1CronJob>('cronjobs', query);
    return found.map(object => new KeptCronJob(this.target, object));
  }

  /** A CronJob that Slipway did not make may do anything, and is none of its business. */
  async others(): Promise<IKept[]> {
    return [];
  }

  async find(id: string): Promise<IKept | null> {
    const object = await this.target.client.get<V1CronJob>('cronjobs', id);
    return object?.metadata?.labels?.[SCHEDULE_LABEL] ? new KeptCronJob(this.target, object) : null;
  }

  async create(id: string, draft: IDraft, terms: Terms): Promise<void> {
    const cronJob = await build(this.target, id, draft, terms);
    await tolerating([409], this.target.client.create('cronjobs', cronJob));
  }
}

async function build(target: ClusterTarget, id: string, draft: IDraft, terms: Terms) {
  const { template, plan, notes } = await storeTemplate(target, draft, { schedule: id });
  const [access] = await Promise.all([target.lastingAccess(), target.namespace.provideRunner()]);
  const [step] = plan.steps;
  const launch = toLaunch(plan, id, step, 1);
  const store = { access, secretSettings: {} };
  const { job } = await prepare(target.namespace, target.training, store, launch);
  return toCronJob(id, { ...withNotes(terms, notes), template }, job as V1Job, step.id);
}

class KeptCronJob implements IKept {
  readonly engine = 'jobs';
  readonly id: string;
  readonly name: string;
  readonly enabled: boolean;
  readonly created: number;
  readonly facts: ScheduleFacts | null;
  readonly problem: string | null;

  constructor(
    private readonly target: ClusterTarget,
    private readonly object: V1CronJob
  ) {
    const { metadata, spec } = object;
    const facts = readFacts(metadata!.annotations?.[FACTS_ANNOTATION]);
    // The CronJob's own times count, if somebody has edited them.
    const isAsTyped = facts && formatCron(parseCron(facts.cron)) === spec!.schedule;
    const timing = { cron: isAsTyped ? facts.cron : spec!.schedule, zone: spec!.timeZone ?? 'UTC' };
    this.id = metadata!.name!;
    this.name = facts ? notebookName(facts.source) : this.id;
    this.enabled = !spec!.suspend;
    this.created = createdAt(object);
    this.facts = facts && { ...facts, ...timing };
    this.problem = facts
      ? null
      : 'Its CronJob was edited, or made by a newer version; upgrade jupyterlab-slipway, or delete it and schedule the notebook again.';
  }

  forecast(now: number): Forecast {
    const { schedule: cron, timeZone: zone = 'UTC' } = this.object.spec!;
    try {
      return forecast({ cron, zone }, 'jobs', now);
    } catch (error) {
      faultOf(error);
      return { ...NO_FORECAST, expressions: [cron] };
    }
  }

  async latest(): Promise<IFiring | null> {
    return (await this.jobs()).map(toFiring).at(0) ?? null;
  }

  async unsuccessful(): Promise<IFiring[]> {
    return (await this.jobs()).map(toFiring).filter(({ state }) => state !== 'succeeded');
  }

  setEnabled(enabled: boolean): Promise<void> {
    return this.target.client.patch('cronjobs', this.id, { spec: { suspend: !enabled } });
  }

  async update(draft: IDraft, terms: Terms): Promise<void> {
    const problem = cronJobProblem(draft);
    if (problem) {
      throw new SlipwayError(
        'invalid',
        `${problem}, or schedule the notebook anew on Kubeflow Pipelines.`
      );
    }
    const { client } = this.target;
    const { metadata, spec } = await build(this.target, this.id, draft, terms);
    // A merge would keep the labels and selectors that the notebook no longer has.
    const body = [
      { op: 'replace', path: '/spec/jobTemplate', value: spec!.jobTemplate },
      {
        op: 'add',
        path: `/metadata/annotations/${FACTS_ANNOTATION.replace('/', '~1')}`,
        value: metadata!.annotations![FACTS_ANNOTATION]
      }
    ];
    const headers = { 'content-type': 'application/json-patch+json' };
    await client.json('PATCH', client.path('cronjobs', this.id), { body, headers });
  }

  /** It follows the clocks by itself. */
  async realign(): Promise<void> {}

  /** Each change is one request. */
  async tidy(): Promise<void> {}

  async remove(): Promise<void> {
    const { client } = this.target;
    await tolerating([404], this.setEnabled(false));
    const freed = {
      metadata: { ownerReferences: null },
      spec: { ttlSecondsAfterFinished: KEEP_FINISHED_SECONDS }
    };
    for (const job of await this.unsuccessful()) {
      await (job.finished || tolerating([404], client.patch('jobs', job.id!, freed)));
    }
    await client.delete('cronjobs', this.id);
  }

  /** Newest first. */
  private async jobs(): Promise<V1Job[]> {
    const labelSelector = `${SCHEDULE_LABEL}=${this.id}`;
    return (await this.target.client.list<V1Job>('jobs', { labelSelector }))
      .filter(({ metadata }) => RunId.safeParse(metadata!.name).success)
      .filter(({ metadata }) => !metadata!.deletionTimestamp)
      .sort((a, b) => createdAt(b) - createdAt(a));
  }
}

function toFiring(job: V1Job): IFiring {
  const { name, namespace, labels } = job.metadata!;
  const end = job.status?.conditions?.find(
    ({ type, status }) => status === 'True' && (type === 'Complete' || type === 'Failed')
  );
  const state = end ? (end.type === 'Failed' ? 'failed' : 'succeeded') : 'pending';
  return {
    id: name!,
    pipelineRun: null,
    state,
    reason: state === 'failed' ? `Its job failed; see "kubectl describe job ${name}".` : null,
    created: createdAt(job),
    due: createdAt(job),
    finished: end ? new Date(end.lastTransitionTime!).getTime() : null,
    template: templateOf(job) ?? null,
    manifest: {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { name, namespace, labels },
      spec: job.spec
    }
  };
}
