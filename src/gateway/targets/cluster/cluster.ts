import type { KubernetesObject } from '@kubernetes/client-node';
import type { Check, ClaimRequest } from '../../../contract/connection';
import { SlipwayError } from '../../../contract/errors';
import type { Step } from '../../../contract/plan';
import type { Place, RunEvent } from '../../../contract/records';
import { storeClaim } from '../../../core/kubernetes/claim-store';
import { isDnsLabel, LABELS, ourLabels, toSelector } from '../../../core/kubernetes/names';
import { sizeProblem } from '../../../core/plan/compute';
import type { IScalable } from '../../../core/room/demand';
import type { IAttemptRecords, IObservation } from '../../../core/runs/attempt';
import type { IAttempt } from '../../../core/store/layout';
import { membersOf } from '../../../core/training/members';
import { chooseKind } from '../../../core/workloads/choose-kind';
import { STAND_IN_STORE } from '../../../core/workloads/sketch';
import type { IHost } from '../../host/host';
import { readSettings } from '../../host/settings';
import { KubernetesClient, tolerating } from '../../kubernetes/client';
import { findContext } from '../../kubernetes/contexts';
import { watch } from '../../kubernetes/watch';
import type { IStore } from '../../stores/store';
import type { IClearance, ILaunch, ITarget, ITargetAddress, ITargetListener } from '../target';
import { clusterChecks } from './checks';
import { clear } from './clearance';
import { findStore, type IClusterStore } from './find-store';
import { Namespace } from './namespace';
import { type IPrepared, prepare } from './preparation';
import { findRoom } from './room';
import { StepJobs } from './step-jobs';
import { TrainingOffer } from './training-offer';
import { Turns } from './turn';

/** Runs each step as a job in one namespace. Creating one contacts nothing. */
export class ClusterTarget implements ITarget {
  readonly remote = true;
  readonly pollMs = 3000;
  readonly stepsAtOnce = 16;
  readonly address: ITargetAddress;
  readonly description: string;
  readonly namespace: Namespace;
  readonly client: KubernetesClient;
  readonly training: TrainingOffer;
  private readonly jobs: StepJobs;
  private readonly turns: Turns;
  private found: { settings: string; store: Promise<IClusterStore> } | null = null;

  constructor(
    readonly host: IHost,
    choice: { context?: string; namespace?: string }
  ) {
    const context = findContext(host.env, choice.context);
    const name = choice.namespace?.trim() || context.namespace;
    if (!isDnsLabel(name) || name.length > 63) {
      throw new SlipwayError(
        'invalid',
        `"${name}" is not the name of a namespace; use lower-case letters, digits and hyphens.`
      );
    }
    this.client = new KubernetesClient(host.env, context, name);
    this.namespace = new Namespace(host, this.client);
    this.training = new TrainingOffer(this.client);
    this.jobs = new StepJobs(this.client);
    this.turns = new Turns(this.client);
    this.address = { name: 'cluster', context: context.name, namespace: name };
    this.description = `namespace ${name} of ${context.name}`;
  }

  async place(): Promise<Place> {
    return { kind: 'cluster', namespace: this.client.namespace, uid: await this.namespace.uid() };
  }

  async store(): Promise<IStore> {
    return (await this.clusterStore()).store;
  }

  async wake(image?: string): Promise<void> {
    await (await this.clusterStore()).porter?.wake(image);
  }

  async createClaim(request: ClaimRequest): Promise<void> {
    const problem = sizeProblem('Size', request.size);
    if (problem) {
      throw new SlipwayError('invalid', problem);
    }
    await tolerating([409], this.client.create('persistentvolumeclaims', storeClaim(request)));
    this.found = null;
  }

  async complete(step: Step): Promise<Step> {
    const { compute, training } = step;
    const image = compute.image || (await this.namespace.defaultImage());
    if (!image) {
      throw new SlipwayError(
        'invalid',
        'No image is chosen, and this server has none of its own on the cluster; name one with Python 3.9 or later under Compute, or with --image.'
      );
    }
    const kind =
      training &&
      (training.kind === 'job'
        ? 'job'
        : chooseKind(training, compute, await this.training.offer(training.runtime)));
    return { ...step, compute: { ...compute, image }, training: training && { ...training, kind } };
  }

  async check(launch: ILaunch): Promise<IClearance> {
    return clear(this.namespace, this.training, launch, await this.prepare(launch));
  }

  async manifests(launch: ILaunch): Promise<object[]> {
    const store = await this.clusterStore().catch((error: unknown) =>
      error instanceof SlipwayError
        ? { access: STAND_IN_STORE, secretSettings: {} }
        : Promise.reject(error)
    );
    const { job, service } = await prepare(this.namespace, this.training, store, launch);
    return [job, ...(service ? [service] : [])].map(object => this.placed(object));
  }

  /** The settings that pods take from a Secret made for each attempt. */
  async storeSecretKeys(): Promise<string[]> {
    return Object.keys((await this.clusterStore()).secretSettings);
  }

  async launch(launch: ILaunch) {
    const [prepared] = await Promise.all([this.prepare(launch), this.namespace.provideRunner()]);
    await this.jobs.create(launch.attempt, prepared);
    return { manifest: this.placed(prepared.job) };
  }

  async whenThereIsRoom(launch: ILaunch, start: () => Promise<void>): Promise<boolean> {
    const { attempt, step } = launch;
    if (!needsRoomForAll(step) || (await this.jobs.sight(attempt)).job) {
      return start().then(() => true);
    }
    const { scalable } = await this.prepare(launch);
    const fits = async () => (await findRoom(this.client, scalable)).verdict === 'fits';
    return (
      (await fits()) &&
      this.turns.take(async () => {
        if (!(await fits())) {
          return false;
        }
        await start();
        await this.jobs.awaitPods(attempt, membersOf(step.training!).length);
        return true;
      })
    );
  }

  async observe(records: IAttemptRecords): Promise<IObservation> {
    const { attempt, step, run, order, launch, start, cancelled } = records;
    const [sighting, uid] = await Promise.all([this.jobs.sight(attempt), this.namespace.uid()]);
    if (
      !sighting.job &&
      run.place.kind === 'cluster' &&
      run.place.uid &&
      uid &&
      run.place.uid !== uid
    ) {
      return { phase: 'unknown', reason: 'It was started on another cluster.' };
    }
    if (!sighting.job && order && !launch && !start && !cancelled && needsRoomForAll(step)) {
      const message = await this.prepare({ attempt, step, kernel: '', variables: {} }).then(
        async ({ scalable }) => (await findRoom(this.client, scalable)).message,
        () => null // The conductor meets the same fault, and records it.
      );
      return { phase: 'waiting', reason: message && `It waits for room. ${message}` };
    }
    return this.jobs.observe(records, sighting);
  }

  events(attempt: IAttempt): Promise<RunEvent[]> {
    return this.jobs.events(attempt);
  }

  lastOutput(attempt: IAttempt): Promise<string> {
    return this.jobs.lastOutput(attempt);
  }

  stop({ attempt }: IAttemptRecords): Promise<void> {
    return this.jobs.stop(attempt);
  }

  suspend({ attempt }: IAttemptRecords): Promise<void> {
    return this.jobs.suspend(attempt, true);
  }

  async unsuspend(records: IAttemptRecords, launch: ILaunch): Promise<void> {
    if ((await this.observe(records)).suspending) {
      throw new SlipwayError(
        'conflict',
        'Its pods are still storing their checkpoints; resume it when they have stopped.'
      );
    }
    const { scalable } = await this.prepare(launch);
    // The job and most of what it owns exist already.
    const podsOnly: IScalable = {
      ...scalable,
      at: size => ({ ...scalable.at(size), objects: {} })
    };
    const { verdict, message } = await findRoom(this.client, podsOnly);
    if (verdict !== 'fits') {
      throw new SlipwayError(
        'conflict',
        `It stays suspended, or only some of its pods would start. ${message}`
      );
    }
    await this.jobs.suspend(records.attempt, false);
  }

  async release({ attempt, result }: IAttemptRecords): Promise<void> {
    if (result?.outcome === 'failed') {
      await this.jobs.forbidRestarts(attempt);
    }
  }

  remove(attempt: IAttempt): Promise<void> {
    return this.jobs.remove(attempt);
  }

  watch(listener: ITargetListener, signal: AbortSignal): void {
    const troubles = new Map<string, unknown>();
    for (const resource of ['jobs', 'pods'] as const) {
      const changed = ({ metadata }: KubernetesObject) => {
        const run = metadata?.labels?.[LABELS.run];
        if (run) {
          listener.changed(run);
        }
      };
      const trouble = (error: unknown) => {
        troubles.set(resource, error);
        listener.trouble([...troubles.values()].find(Boolean) ?? null);
      };
      const selector = toSelector(ourLabels('step'));
      void watch(
        this.client,
        resource,
        selector,
        { changed, trouble, resync: () => listener.resync() },
        signal
      );
    }
  }

  checks(): Promise<Check[]> {
    this.found = null;
    return clusterChecks(this.namespace, () => this.wake().then(() => this.store()));
  }

  /** Looked for again after a failure, and when the settings change. */
  private async clusterStore(): Promise<IClusterStore> {
    const settings = await readSettings(this.host);
    const key = JSON.stringify(settings);
    if (this.found?.settings !== key) {
      const found = { settings: key, store: findStore(this.namespace, this.host.env, settings) };
      found.store.catch(() => (this.found = this.found === found ? null : this.found));
      this.found = found;
    }
    return this.found.store;
  }

  private async prepare(launch: ILaunch): Promise<IPrepared> {
    return prepare(this.namespace, this.training, await this.clusterStore(), launch);
  }

  private placed(object: KubernetesObject): Record<string, unknown> {
    return { ...object, metadata: { ...object.metadata, namespace: this.client.namespace } };
  }
}

/** One pod starts whole or not at all, and Kueue admits a job only whole. */
function needsRoomForAll({ training, compute }: Step): boolean {
  return training !== null && !compute.queue;
}
