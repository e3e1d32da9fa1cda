import type { KubernetesObject, V1PodTemplateSpec } from '@kubernetes/client-node';
import type { Check, ClaimRequest } from '../../../contract/connection';
import { SlipwayError } from '../../../contract/errors';
import type { Step } from '../../../contract/plan';
import type { LaunchRecord, Place, RunEvent } from '../../../contract/records';
import { storeClaim } from '../../../core/kubernetes/claim-store';
import { isDnsLabel, LABELS, ourLabels, toSelector } from '../../../core/kubernetes/names';
import type { IStoreAccess } from '../../../core/kubernetes/step-pod';
import { sizeProblem } from '../../../core/plan/compute';
import type { IAttemptRecords, IObservation } from '../../../core/runs/attempt';
import type { IAttempt } from '../../../core/store/layout';
import { chooseKind } from '../../../core/workloads/choose-kind';
import { STAND_IN_STORE } from '../../../core/workloads/sketch';
import type { IHost } from '../../host/host';
import { readSettings } from '../../host/settings';
import { memoizeFor } from '../../io/memo';
import { KubernetesClient, tolerating } from '../../kubernetes/client';
import { findContext } from '../../kubernetes/contexts';
import { watch } from '../../kubernetes/watch';
import { PipelinesLink } from '../../pipelines/link';
import { PipelinesEngine } from '../../pipelines/engine';
import { prometheusChecks } from '../../prometheus/check';
import { S3Store } from '../../stores/s3';
import type { IStore } from '../../stores/store';
import type { IClearance, ILaunch, ITarget, ITargetAddress, ITargetListener } from '../target';
import { clusterChecks } from './checks';
import { clear } from './clearance';
import { EnginePods } from './engine-pods';
import { findStore, type IClusterStore, onKubeflow } from './find-store';
import { lastingAccess } from './lasting-access';
import { Namespace } from './namespace';
import { type IPrepared, prepare } from './preparation';
import { findRoom } from './room';
import { sizerFor } from './sizing';
import { StepJobs } from './step-jobs';
import { TrainingOffer } from './training-offer';
import { needsRoomForAll, Turns } from './turn';

/** Runs each step as a job in one namespace. Creating one contacts nothing. */
export class ClusterTarget implements ITarget {
  readonly remote = true;
  readonly pollMs = 3000;
  readonly stepsAtOnce = 16;
  readonly address: ITargetAddress;
  readonly description: string;
  readonly isRelay: boolean;
  readonly namespace: Namespace;
  readonly client: KubernetesClient;
  readonly training: TrainingOffer;
  readonly pipelines: PipelinesLink;
  readonly engine = new PipelinesEngine(this);
  private readonly jobs: StepJobs;
  private readonly enginePods: EnginePods;
  private readonly turns: Turns;
  private readonly sized: ReturnType<typeof sizerFor>;
  private found: { settings: string; store: Promise<IClusterStore> } | null = null;
  private ofPipelines: IClusterStore | null = null;
  private latestImage: string | undefined;

  constructor(
    readonly host: IHost,
    choice: { context?: string; namespace?: string },
    /** In a pod that was told the store, and need not look for it. */
    private readonly givenStore?: IClusterStore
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
    this.pipelines = new PipelinesLink(host, this.namespace);
    this.jobs = new StepJobs(this.client);
    this.enginePods = new EnginePods(this.client);
    this.turns = new Turns(this.client);
    this.sized = sizerFor(this.client);
    this.isRelay = givenStore !== undefined;
    this.address = { name: 'cluster', context: context.name, namespace: name };
    this.description = `namespace ${name} of ${context.name}`;
  }

  async place(): Promise<Place> {
    return { kind: 'cluster', namespace: this.client.namespace, uid: await this.namespace.uid() };
  }

  async store(): Promise<IStore> {
    return (await this.clusterStore()).store;
  }

  /** The S3 servers that may be sent keys: that of Pipelines in this namespace, and the store's. */
  readonly objectServers = memoizeFor(60_000, async (): Promise<S3Store[]> => {
    const ofPipelines = onKubeflow(this.host, this.namespace, await readSettings(this.host));
    const found = await Promise.allSettled([ofPipelines, this.clusterStore()]);
    this.ofPipelines = await ofPipelines.catch(() => null);
    return found.flatMap(one => {
      const store = one.status === 'fulfilled' && one.value?.store;
      return store instanceof S3Store ? store : [];
    });
  });

  async wake(image?: string): Promise<void> {
    const { porter, tunnel } = await this.clusterStore();
    await (porter ?? tunnel)?.wake(image);
    const other = this.ofPipelines?.tunnel;
    if (other?.porter.isMissed) {
      // Runs do not depend on it. Whoever missed it finds it asleep again.
      await other.wake(image).catch(() => (other.porter.isMissed = false));
    }
  }

  /** Why the store's pod could not be woken the last time, if it could not. */
  async wakeFailure(): Promise<SlipwayError | null> {
    const { porter, tunnel } = await this.clusterStore();
    return porter?.failure?.error ?? tunnel?.failure ?? null;
  }

  /** False if there is one already. */
  async createClaim(request: ClaimRequest): Promise<boolean> {
    const problem = sizeProblem('Size', request.size);
    if (problem) {
      throw new SlipwayError('invalid', problem);
    }
    const creating = this.client.create('persistentvolumeclaims', storeClaim(request));
    const created = await tolerating([409], creating);
    this.found = null;
    return created !== null;
  }

  async complete(step: Step): Promise<Step> {
    const { training } = step;
    const image = step.compute.image || (await this.namespace.defaultImage());
    if (!image) {
      throw new SlipwayError(
        'invalid',
        'No image is chosen, and this server has none of its own on the cluster; name one with Python 3.9 or later under Compute, or with --image.'
      );
    }
    this.latestImage = image;
    const compute = await this.sized(step.compute);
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

  /** How pods reach the store when they start at some later time, with no gateway at hand. */
  async lastingAccess({ create = true } = {}): Promise<IStoreAccess> {
    const found = await this.clusterStore();
    if (found.tunnel?.isGuess) {
      // Only a pod can tell which of its names Kubeflow's store has here.
      await found.tunnel.wake(this.latestImage);
    }
    return lastingAccess(this.client, found, create);
  }

  /** The pod of a step that does not train. */
  async podOf(launch: ILaunch, access: IStoreAccess): Promise<V1PodTemplateSpec> {
    const store = { access, secretSettings: {} };
    return (await prepare(this.namespace, this.training, store, launch)).demand.pods[0].template;
  }

  async giveToWorkflow(attempt: IAttempt, pipelineRun: string): Promise<void> {
    const workflow = await this.engine.workflow(pipelineRun);
    const type = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Workflow' };
    await (workflow && tolerating([403, 404], this.jobs.giveTo(attempt, workflow, type)));
  }

  async launch(launch: ILaunch) {
    const [prepared] = await Promise.all([this.prepare(launch), this.namespace.provideRunner()]);
    await this.jobs.create(launch.attempt, prepared);
    return { manifest: this.placed(prepared.job) };
  }

  async mendLaunch(launch: ILaunch) {
    if ((await this.jobs.sight(launch.attempt)).job) {
      return this.launch(launch);
    }
    await this.jobs.removeSecret(launch.attempt);
    return null;
  }

  async whenThereIsRoom(launch: ILaunch, start: () => Promise<void>): Promise<boolean> {
    return this.turns.startWhole(this.jobs, launch, () => this.prepare(launch), start);
  }

  async observe(records: IAttemptRecords): Promise<IObservation> {
    const { attempt, step, run, order, launch, start, cancelled } = records;
    if (launch?.pod) {
      return this.enginePods.observe(launch.pod);
    }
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

  events(attempt: IAttempt, launch?: LaunchRecord | null): Promise<RunEvent[]> {
    return launch?.pod ? this.enginePods.events(launch.pod) : this.jobs.events(attempt);
  }

  lastOutput(attempt: IAttempt, launch?: LaunchRecord | null): Promise<string> {
    return launch?.pod ? this.enginePods.lastOutput(launch.pod) : this.jobs.lastOutput(attempt);
  }

  stop({ attempt }: IAttemptRecords): Promise<void> {
    return this.jobs.stop(attempt);
  }

  suspend({ attempt }: IAttemptRecords): Promise<void> {
    return this.jobs.suspend(attempt, true);
  }

  async unsuspend(records: IAttemptRecords, launch: ILaunch): Promise<void> {
    await this.jobs.unsuspend(records, await this.prepare(launch));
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
    this.enginePods.watch(() => this.store(), listener, signal);
    const troubles = new Map<string, unknown>();
    for (const resource of ['jobs', 'pods'] as const) {
      const changed = ({ metadata }: KubernetesObject) => {
        // A CronJob's pod has no such label, and its job is named as its run.
        const run = metadata?.labels?.[LABELS.run] ?? metadata?.labels?.['job-name'];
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

  async checks(): Promise<Check[]> {
    this.found = null;
    const checks = await clusterChecks(this.namespace, () => this.wake().then(() => this.store()));
    const others =
      checks[0].status === 'ok' ? [this.pipelines.checks(), prometheusChecks(this.host)] : [];
    return [...checks, ...(await Promise.all(others)).flat()];
  }

  /** Looked for again after a failure, and when the settings change. */
  private async clusterStore(): Promise<IClusterStore> {
    if (this.givenStore) {
      return this.givenStore;
    }
    const settings = await readSettings(this.host);
    const key = JSON.stringify(settings);
    if (this.found?.settings !== key) {
      const found = { settings: key, store: findStore(this.host, this.namespace, settings) };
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
