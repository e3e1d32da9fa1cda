import { readFile } from 'node:fs/promises';
import type { V1Secret } from '@kubernetes/client-node';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { Step } from '../../contract/plan';
import type { IExchangeAddress, ITargetOptions } from '../../core/burst/definition';
import { KEYS_FILE, LEASE_SECONDS, shortLived } from '../../core/burst/pod';
import { withBurst } from '../../core/burst/steps';
import { jobName } from '../../core/kubernetes/names';
import { type IPodSetting, RUNNER_FILE } from '../../core/kubernetes/pod';
import { stepLabels } from '../../core/kubernetes/step-pod';
import type { IAttempt } from '../../core/store/layout';
import { chooseKind } from '../../core/workloads/choose-kind';
import { bundledFile, type IHost } from '../host/host';
import { memoize } from '../io/memo';
import { type KubernetesClient, tolerating } from '../kubernetes/client';
import { nodeHolding } from '../targets/cluster/claims';
import { clear } from '../targets/cluster/clearance';
import { type IPrepared, prepare, secretName } from '../targets/cluster/preparation';
import { findRoom } from '../targets/cluster/room';
import { sizerFor } from '../targets/cluster/sizing';
import { StepJobs } from '../targets/cluster/step-jobs';
import { TrainingOffer } from '../targets/cluster/training-offer';
import { Turns } from '../targets/cluster/turn';
import type { IClearance, ILaunch } from '../targets/target';
import { isAboutCertificate, untrusted } from './certificate';
import { Exchange, type IRunnerKeys } from './exchange';
import { stageName } from './stage';

/** That of Jupyter's images and of most others that are not root's. */
const USUAL_USER = 1000;

export interface ISiteDefinition {
  /** As a plan names it. */
  name: string;
  /** Null for a kubeconfig context. */
  secret: string | null;
  client: KubernetesClient;
  store: IExchangeAddress;
  options: ITargetOptions;
}

/** One burst target: a namespace of another cluster, and the store between. Creating one contacts nothing. */
export class Site {
  readonly name: string;
  readonly client: KubernetesClient;
  readonly options: ITargetOptions;
  readonly exchange: Exchange;
  readonly jobs: StepJobs;
  readonly training: TrainingOffer;
  private readonly turns: Turns;
  private readonly sized: ReturnType<typeof sizerFor>;

  constructor(
    private readonly host: IHost,
    readonly definition: ISiteDefinition
  ) {
    const { name, secret, client, store, options } = definition;
    [this.name, this.client, this.options] = [name, client, options];
    const sources = secret
      ? {
          keysFrom: `"minio-accesskey" and "minio-secretkey" of the Secret "${secret}"`,
          endpointFrom: `"minio-url" of the Secret "${secret}"`,
          bucketFrom: `"minio-bucket" of the Secret "${secret}"`
        }
      : { keysFrom: "home's store settings" };
    this.exchange = new Exchange({ ...store, ...sources }, { ...store, ...options });
    this.jobs = new StepJobs(client);
    this.training = new TrainingOffer(client);
    this.turns = new Turns(client);
    this.sized = sizerFor(client);
  }

  /** OpenShift gives each namespace its user ids, and refuses any other. */
  private readonly user = memoize(async () => {
    const { groups } = await this.client.json<{ groups: { name: string }[] }>('GET', '/apis');
    const assigns = groups.some(({ name }) => name === 'security.openshift.io');
    return this.options.user ?? (assigns ? null : USUAL_USER);
  });

  /** The step as it would run here, with this target's image, kind of job and demanded sizes. */
  async complete(step: Step): Promise<Step> {
    const isMeant = Boolean(step.compute.burst);
    const { compute, training } = isMeant ? step : withBurst(step, this.name);
    const image = compute.burstImage || compute.image || this.options.defaultImage;
    if (!image) {
      const { secret } = this.definition;
      throw new SlipwayError(
        'invalid',
        `No image is chosen for the target "${this.name}", and home's may not run there; name one with Python 3.9 or later under Compute or with --burst-image${secret ? `, or add "default-image" to the Secret "${secret}"` : ''}.`
      );
    }
    const gang = training && { ...training, kind: step.burst?.kind ?? null };
    // Only a plain Job needs no operator, meets restricted pod security and removes itself.
    const kind =
      gang && (gang.runtime || (gang.kind ?? 'job') !== 'job')
        ? chooseKind(gang, compute, await this.training.offer(gang.runtime))
        : 'job';
    return {
      ...step,
      compute: { ...(await this.sized(compute)), image, burst: this.name },
      training: gang && { ...gang, kind }
    };
  }

  async check(launch: ILaunch): Promise<IClearance> {
    const namespace = { client: this.client, provideRunner: async () => undefined };
    const [{ room, notes }, storeNotes] = await Promise.all([
      this.prepare(launch).then(prepared => clear(namespace, this.training, launch, prepared)),
      this.checkStore()
    ]);
    return { room, notes: [...notes, ...storeNotes, ...this.trustNotes()] };
  }

  /** Refuses a store that cannot be read. Returns what the user should know of one that can. */
  async checkStore(): Promise<string[]> {
    const { secret, store } = this.definition;
    await this.exchange.reachable().catch(async (error: unknown) => {
      const keys = { ca: 'minio-ca', insecure: 'minio-insecure' };
      if (secret && isAboutCertificate(error)) {
        throw await untrusted(new URL(store.endpoint), error, secret, keys);
      }
      throw secret && isInner(store.endpoint) && /unknown host/.test(messageOf(error))
        ? new SlipwayError(
            'unreachable',
            `The store's address ${store.endpoint} is known only inside a cluster; burst from a server there, or set "minio-url" in the Secret "${secret}" to one that this machine reaches.`
          )
        : error;
    });
    const fix = secret ? `"minio-remote-url" in the Secret "${secret}"` : '"S3 endpoint for pods"';
    const notes = [
      !(await this.exchange.offersTemporaryKeys()) &&
        `The store at ${store.endpoint} gives no temporary keys (STS), so the job on "${this.name}" gets its lasting ones; use keys there that reach nothing but ${store.uri}.`,
      isInner(store.remoteEndpoint) &&
        `The store's address ${store.remoteEndpoint} may mean nothing on "${this.name}"; set ${fix} to the one that its pods reach.`
    ];
    return notes.flatMap(note => note || []);
  }

  trustNotes(): string[] {
    const { client, definition } = this;
    const isBlind =
      client.server.protocol === 'http:' || client.context.cluster['insecure-skip-tls-verify'];
    return definition.secret && isBlind
      ? [
          `The token goes to ${client.server.origin} without a check of who answers there; give the Secret "${definition.secret}" an https address and its CA as "remote-ca".`
        ]
      : [];
  }

  async manifests(launch: ILaunch): Promise<object[]> {
    const { job, service } = await this.prepare(launch);
    return [job, ...(service ? [service] : [])].map(object => ({
      ...object,
      metadata: { ...object.metadata, namespace: this.client.namespace }
    }));
  }

  /** Null once its job exists; until then, why it waits. Doing so twice starts it once. */
  async start(
    launch: ILaunch,
    stage: string | null,
    keys: IRunnerKeys,
    sent: Record<string, string>
  ): Promise<string | null> {
    const prepared = await this.prepare(launch, stage);
    const runner = await readFile(bundledFile(this.host, RUNNER_FILE));
    const data = { ...sent, [RUNNER_FILE]: runner.toString('base64'), ...keysEntry(keys) };
    const secret = { ...prepared.secret, data };
    const create = () => this.jobs.create(launch.attempt, { ...prepared, secret });
    return (await this.turns.startWhole(this.jobs, launch, async () => prepared, create))
      ? null
      : `It waits for room. ${(await findRoom(this.client, prepared.scalable)).message ?? ''}`.trim();
  }

  /** Give a job that is `ageMs` old new keys, and more time. */
  async renew({ attempt, step }: ILaunch, keys: IRunnerKeys, ageMs: number): Promise<void> {
    const { client } = this;
    await tolerating(
      [404],
      client.patch('secrets', secretName(attempt), { data: keysEntry(keys) })
    );
    if ((attempt.kind ?? 'job') === 'job' && !step.training?.deadline) {
      const spec = { activeDeadlineSeconds: Math.ceil(ageMs / 1000) + LEASE_SECONDS };
      await tolerating([404], client.patch('jobs', jobName(attempt), { spec }));
    }
  }

  /** The job's own go with it, but a start that was cut short may have left some without one. */
  async remove(attempt: IAttempt): Promise<void> {
    await this.jobs.remove(attempt);
    await tolerating([403], this.client.delete('persistentvolumeclaims', stageName(attempt)));
  }

  async prepare(launch: ILaunch, stage: string | null = null): Promise<IPrepared> {
    const { client, definition, exchange } = this;
    const { attempt } = launch;
    const burst = { secret: secretName(attempt), stage, user: await this.user() };
    const podSetting = async (image: string, claims: Parameters<typeof nodeHolding>[1]) => {
      const node = await nodeHolding(client, claims);
      return { image, runnerConfigMap: '', identity: {}, node, burst } satisfies IPodSetting;
    };
    const { remoteEndpoint: ENDPOINT, region: REGION } = definition.store;
    const access = { settings: { STORE: exchange.folder(attempt).uri, ENDPOINT, REGION } };
    const store = { access, secretSettings: {} };
    const prepared = await prepare({ client, podSetting }, this.training, store, launch);
    const secret: V1Secret = { metadata: { name: burst.secret, labels: stepLabels(attempt) } };
    return { ...prepared, job: shortLived(prepared.job), secret, claim: stage };
  }
}

function isInner(endpoint: string): boolean {
  return /\.(svc(\.cluster\.local)?|kubeflow)$|^(localhost|127\.)/.test(new URL(endpoint).hostname);
}

function keysEntry(keys: IRunnerKeys): Record<string, string> {
  return { [KEYS_FILE]: Buffer.from(JSON.stringify(keys)).toString('base64') };
}
