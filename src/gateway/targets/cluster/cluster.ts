import type {
  CoreV1Event,
  KubernetesObject,
  V1Job,
  V1Pod,
  V1Secret
} from '@kubernetes/client-node';
import type { Check, ClaimRequest } from '../../../contract/connection';
import { SlipwayError } from '../../../contract/errors';
import { Compute } from '../../../contract/notebook';
import type { Place, RunEvent } from '../../../contract/records';
import { storeClaim } from '../../../core/kubernetes/claim-store';
import { explainRefusal, observeJob, reasonFromEvents } from '../../../core/kubernetes/diagnosis';
import { attemptLabels, jobName, stepJob } from '../../../core/kubernetes/job';
import { isDnsLabel, LABELS, ourLabels, toSelector } from '../../../core/kubernetes/names';
import { CONTAINER } from '../../../core/kubernetes/pod';
import { layCompute, sizeProblem } from '../../../core/plan/compute';
import type { IAttemptRecords, IObservation } from '../../../core/runs/attempt';
import type { IAttempt } from '../../../core/store/layout';
import type { IHost } from '../../host/host';
import { readSettings } from '../../host/settings';
import { textOf } from '../../io/http';
import { KubernetesClient, KubernetesError, tolerating } from '../../kubernetes/client';
import { findContext } from '../../kubernetes/contexts';
import { watch } from '../../kubernetes/watch';
import type { IStore } from '../../stores/store';
import type { ILaunch, ITarget, ITargetAddress, ITargetListener } from '../target';
import { clusterChecks } from './checks';
import { findStore, type IClusterStore } from './find-store';
import { Namespace } from './namespace';

/** A wait shorter than this is ordinary, and not worth reading events for. */
const QUIET_WAIT_MS = 2000;
const LOOPBACK = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)(:|\/|$)/;

/** Runs each step as a Job in one namespace. Creating one contacts nothing. */
export class ClusterTarget implements ITarget {
  readonly remote = true;
  readonly pollMs = 3000;
  readonly stepsAtOnce = 16;
  readonly address: ITargetAddress;
  readonly description: string;
  readonly namespace: Namespace;
  readonly client: KubernetesClient;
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

  async complete(compute: Compute): Promise<Compute> {
    const image = compute.image || (await this.namespace.defaultImage());
    if (!image) {
      throw new SlipwayError(
        'invalid',
        'No image is chosen, and this server has none of its own on the cluster; name one with Python 3.9 or later under Compute, or with --image.'
      );
    }
    return { ...compute, image };
  }

  async check(launch: ILaunch): Promise<void> {
    const { client } = this;
    const { job, secret } = await this.manifests(launch);
    const { metadata, spec } = job.spec!.template;
    // Quota, LimitRange and pod security judge pods, and would let the Job through.
    const pod = { metadata: { ...metadata, generateName: `${job.metadata!.name}-` }, spec };
    try {
      await Promise.all([
        tolerating([409], client.create('jobs', job, { dryRun: true })),
        client.create('pods', pod, { dryRun: true }),
        secret && tolerating([409], client.create('secrets', secret, { dryRun: true })),
        this.namespace.provideRunner({ dryRun: true }),
        ...launch.step.compute.secrets.map(({ name, key }) => this.requireSecret(name, key))
      ]);
    } catch (error) {
      const isAboutTheJob =
        error instanceof KubernetesError && error.code === 'invalid' && error.status !== 404;
      throw isAboutTheJob ? new SlipwayError('invalid', explainRefusal(error.detail)) : error;
    }
  }

  async launch(launch: ILaunch) {
    const { client } = this;
    const { job, secret } = await this.manifests(launch);
    // These come first: a pod that starts without them waits long before it looks again.
    await Promise.all([
      this.namespace.provideRunner(),
      secret && tolerating([409], client.create('secrets', secret))
    ]);
    const name = job.metadata!.name!;
    const created =
      (await tolerating([409], client.create('jobs', job))) ??
      (await client.get<V1Job>('jobs', name));
    if (secret && created) {
      const ownerReferences = [
        { apiVersion: 'batch/v1', kind: 'Job', name, uid: created.metadata?.uid }
      ];
      await client.patch('secrets', secretName(launch.attempt), { metadata: { ownerReferences } });
    }
    return { manifest: { ...job, metadata: { ...job.metadata, namespace: client.namespace } } };
  }

  async observe({ attempt, run, order }: IAttemptRecords): Promise<IObservation> {
    const [job, pods, uid] = await Promise.all([
      this.client.get<V1Job>('jobs', jobName(attempt)),
      this.pods(attempt),
      this.namespace.uid()
    ]);
    if (!job && run.place.kind === 'cluster' && run.place.uid && uid && run.place.uid !== uid) {
      return { phase: 'unknown', reason: 'It was started on another cluster.' };
    }
    const observed = observeJob(job ?? undefined, pods.at(-1), Date.now());
    const waited = Date.now() - (order ?? run).time;
    if (observed.phase === 'waiting' && !observed.reason && waited > QUIET_WAIT_MS) {
      return { ...observed, reason: reasonFromEvents(await this.events(attempt)) };
    }
    return observed;
  }

  async events(attempt: IAttempt): Promise<RunEvent[]> {
    const about = async (name: string) =>
      (await tolerating(
        [403],
        this.client.list<CoreV1Event>('events', { fieldSelector: `involvedObject.name=${name}` })
      )) ?? [];
    const ofJob = await about(jobName(attempt));
    // The Job's events name its pods even when they are gone.
    const pods = ofJob.flatMap(event => /^Created pod: (\S+)/.exec(event.message ?? '')?.[1] ?? []);
    return [...ofJob, ...(await Promise.all(pods.map(about))).flat()]
      .map(({ lastTimestamp, eventTime, metadata, type, reason = '', message = '' }) => ({
        time: new Date(lastTimestamp ?? eventTime ?? metadata.creationTimestamp ?? 0).getTime(),
        warning: type === 'Warning',
        reason,
        message
      }))
      .sort((a, b) => Math.floor(a.time / 1000) - Math.floor(b.time / 1000));
  }

  async lastOutput(attempt: IAttempt): Promise<string> {
    const name = (await this.pods(attempt)).at(-1)?.metadata?.name;
    const query = { container: CONTAINER, tailLines: '50', limitBytes: '65536' };
    const log =
      name &&
      (await tolerating(
        [400, 403, 404],
        this.client.stream('GET', `${this.client.path('pods', name)}/log`, { query })
      ));
    return log ? textOf(log) : '';
  }

  stop({ attempt }: IAttemptRecords): Promise<void> {
    return this.client.delete('jobs', jobName(attempt));
  }

  suspend({ attempt }: IAttemptRecords): Promise<void> {
    return this.client.patch('jobs', jobName(attempt), { spec: { suspend: true } });
  }

  unsuspend({ attempt }: IAttemptRecords): Promise<void> {
    return this.client.patch('jobs', jobName(attempt), { spec: { suspend: false } });
  }

  async remove(attempt: IAttempt): Promise<void> {
    await this.client.delete('jobs', jobName(attempt));
    await tolerating([403], this.client.delete('secrets', secretName(attempt)));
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

  private async manifests({ attempt, step, variables }: ILaunch) {
    const env = Object.entries(variables).map(([name, value]) => ({ name, value }));
    const compute = layCompute(Compute.parse({ env }), step.compute);
    const { access, secretSettings } = await this.clusterStore();
    const endpoint = access.settings.ENDPOINT;
    if (typeof endpoint === 'string' && LOOPBACK.test(endpoint)) {
      throw new SlipwayError(
        'invalid',
        `Pods cannot reach the store at ${endpoint}, which is this machine's own address; set "S3 endpoint for pods" in Slipway's settings.`
      );
    }
    const name = secretName(attempt);
    const references = Object.keys(secretSettings).map(key => [key, { name, key }]);
    const claims = [
      ...compute.volumes.map(volume => volume.claim),
      ...(access.claim ? [access.claim] : [])
    ];
    const job = stepJob(
      jobName(attempt),
      attempt,
      compute,
      await this.namespace.podSetting(compute.image, claims),
      {
        ...access,
        settings: { ...access.settings, ...Object.fromEntries(references) }
      }
    );
    const secret: V1Secret = {
      metadata: { name, labels: job.metadata?.labels },
      stringData: secretSettings
    };
    return { job, secret: references.length ? secret : null };
  }

  private pods(attempt: IAttempt): Promise<V1Pod[]> {
    return this.client.list<V1Pod>('pods', { labelSelector: toSelector(attemptLabels(attempt)) });
  }

  private async requireSecret(name: string, key?: string): Promise<void> {
    const secret = await this.client.get<V1Secret>('secrets', name);
    if (secret && key && !Object.hasOwn(secret.data ?? {}, key)) {
      throw new SlipwayError(
        'invalid',
        `The Secret "${name}" has no key "${key}"; add it, or choose another.`
      );
    }
    if (!secret) {
      throw new SlipwayError(
        'invalid',
        `Namespace "${this.client.namespace}" has no Secret "${name}"; create it, or choose another.`
      );
    }
  }
}

function secretName(attempt: IAttempt): string {
  return `${jobName(attempt)}-store`;
}
