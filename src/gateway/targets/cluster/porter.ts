import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CoreV1Event, V1Job, V1Pod } from '@kubernetes/client-node';
import { SlipwayError } from '../../../contract/errors';
import { observePod } from '../../../core/kubernetes/diagnosis';
import {
  type IDuty,
  PORTER_LABEL,
  PORTER_PORT,
  porterJob
} from '../../../core/kubernetes/porter-job';
import type { IHost } from '../../host/host';
import { notices } from '../../host/notices';
import { sha256 } from '../../io/files';
import { memoize } from '../../io/memo';
import { tolerating } from '../../kubernetes/client';
import { forwardPort } from '../../kubernetes/port-forward';
import { requireClaim } from './claims';
import type { Namespace } from './namespace';
import { admissiblePorter } from './porter-admission';
import { PorterNotes } from './porter-notes';

const START_MS = 120_000;
const PULL_MS = 15 * 60_000;
/** How long the porter may report one obstacle before the user hears of it. */
const STUCK_MS = 20_000;
const NOTICE_MS = 5000;
/** Polling must not start a pod every few seconds where none can work. */
const FIRST_REST_MS = 30_000;
const LONGEST_REST_MS = 5 * 60_000;
const LAST_IMAGE = 'slipway/porter-image';

export interface IErrand {
  /** The store, for people. */
  uri: string;
  /** Porters with the same one are the same. */
  identity: string;
  duty: IDuty;
  claim?: string;
  /** Fails as `asleep` while the pod does not answer. */
  probe(): Promise<unknown>;
}

/** What became of one start. `image` is set where another one might do better. */
type Outcome = { obstacle: string; image?: string } | 'answers' | 'gone' | 'superseded';

/** The short-lived pod through which this gateway reaches a store. */
export class Porter {
  readonly notes: PorterNotes;
  /** Something found it asleep, and it has not been woken since. */
  isMissed = false;
  failure: { error: SlipwayError; time: number; restMs: number } | null = null;
  private readonly name: string;
  private offered: string | undefined;
  private waking: Promise<void> | null = null;

  constructor(
    host: IHost,
    private readonly namespace: Namespace,
    private readonly errand: IErrand
  ) {
    this.name = `slipway-porter-${sha256(errand.identity).slice(0, 8)}`;
    this.notes = new PorterNotes(host, namespace.client, this.name);
  }

  /** A connection to the pod, if that is running. It starts nothing. */
  async connect(): Promise<Duplex> {
    try {
      return await forwardPort(this.namespace.client, await this.runningPod(), PORTER_PORT);
    } catch (error) {
      this.runningPod.forget();
      throw error;
    }
  }

  /** What to throw where a connection to the pod failed. */
  asleep(fault: string): SlipwayError {
    this.runningPod.forget();
    this.isMissed = true;
    return new SlipwayError(
      'asleep',
      `The pod that serves ${this.errand.uri} did not answer (${fault}); try again.`
    );
  }

  /** `image` is a run's. */
  async wake(image?: string): Promise<void> {
    this.offered = image || this.offered;
    if (!image && this.failure && Date.now() - this.failure.time < this.failure.restMs) {
      // Another process may have had a better image.
      if (!(await this.answers())) {
        throw this.failure.error;
      }
      this.failure = null;
      return;
    }
    await (this.waking ??= this.start().finally(() => (this.waking = null)));
  }

  private readonly runningPod = memoize(async () => {
    const pod = (await this.pods()).find(({ status }) => status?.phase === 'Running');
    if (!pod) {
      throw this.asleep('it is not running');
    }
    return pod.metadata!.name!;
  });

  private async pods(): Promise<V1Pod[]> {
    const labelSelector = `${PORTER_LABEL}=${this.name}`;
    const pods = await this.namespace.client.list<V1Pod>('pods', { labelSelector });
    return pods.filter(({ metadata }) => !metadata?.deletionTimestamp);
  }

  private async start(): Promise<void> {
    const { uri } = this.errand;
    const notice = `Waiting for the pod through which ${uri} is reached.`;
    const slow = setTimeout(() => notices.emit('notice', notice), NOTICE_MS);
    try {
      if (!(await this.answers())) {
        await this.tryImages();
      }
      this.failure = null;
    } catch (error) {
      if (error instanceof SlipwayError && error.code !== 'forbidden') {
        const restMs = this.failure ? this.failure.restMs * 2 : FIRST_REST_MS;
        this.failure = { error, time: Date.now(), restMs: Math.min(restMs, LONGEST_REST_MS) };
      }
      throw error;
    } finally {
      clearTimeout(slow);
    }
  }

  private async tryImages(): Promise<void> {
    const { client } = this.namespace;
    const tried = new Set<string>();
    let obstacle: string | null = null;
    for (;;) {
      let job = await client.get<V1Job>('jobs', this.name);
      const isOwn = !job;
      if (!job) {
        const image = await this.nextImage(tried);
        if (!image) {
          throw this.notStarted(obstacle);
        }
        job = await this.create(image);
        if (!job) {
          continue;
        }
        tried.add(image);
      }
      const outcome = await this.awaitJob(job).catch(async (error: unknown) => {
        await (isOwn && this.remove(job).catch(() => undefined));
        throw error;
      });
      if (outcome === 'answers') {
        return this.remember(job.spec!.template.spec!.containers[0].image!);
      }
      await this.remove(job);
      if (typeof outcome === 'object' && isOwn) {
        obstacle ??= outcome.obstacle;
        if (!outcome.image) {
          throw this.notStarted(outcome.obstacle);
        }
      } else if (outcome === 'gone' && isOwn) {
        obstacle ??= 'Something deleted it; try again.';
      }
      await sleep(200);
    }
  }

  private async awaitJob({ metadata, spec }: V1Job): Promise<Outcome> {
    const { client } = this.namespace;
    const known = [this.offered, spec?.template.spec?.containers[0].image];
    const began = Date.now();
    for (;;) {
      const pod = (await this.pods()).find(one =>
        one.metadata?.ownerReferences?.some(({ uid }) => uid === metadata?.uid)
      );
      const observed = pod && observePod(pod, Date.now());
      if (observed?.phase === 'running' && (await this.answers())) {
        return 'answers';
      }
      // A run need not wait for the pull of an image that it does not use.
      if (observed?.phase === 'waiting' && !known.includes(this.offered)) {
        return 'superseded';
      }
      const obstacle = observed?.reason ?? 'Its events say why.';
      const waiting = pod?.status?.containerStatuses?.[0]?.state?.waiting?.reason ?? '';
      if (observed?.phase === 'ended' || /ImagePullBackOff|ErrImage|InvalidImage/.test(waiting)) {
        return { obstacle, image: pod!.spec!.containers[0].image };
      }
      const job = pod ? null : await client.get<V1Job>('jobs', this.name);
      if (!pod && (job?.metadata?.uid !== metadata?.uid || job?.status?.failed)) {
        return 'gone';
      }
      const waited = Date.now() - began;
      if (waited > (observed?.reason || !pod ? STUCK_MS : START_MS)) {
        if (!pod || waited > PULL_MS || !(await this.isPulling(pod))) {
          return { obstacle: pod ? obstacle : await this.whyNoPod(job!) };
        }
      }
      await sleep(Math.min(200 + waited / 50, 2000));
    }
  }

  private async eventsOf({ metadata }: V1Pod | V1Job): Promise<CoreV1Event[]> {
    const fieldSelector = `involvedObject.uid=${metadata?.uid}`;
    const events = this.namespace.client.list<CoreV1Event>('events', { fieldSelector });
    return (await tolerating([403], events)) ?? [];
  }

  private async isPulling(pod: V1Pod): Promise<boolean> {
    const reasons = (await this.eventsOf(pod)).map(({ reason }) => reason);
    return reasons.includes('Pulling') && !reasons.includes('Pulled');
  }

  private async whyNoPod(job: V1Job): Promise<string> {
    const refusal = (await this.eventsOf(job)).find(({ type }) => type === 'Warning');
    return job.spec?.suspend
      ? 'A queue holds its Job; ask an admin to let Jobs with the label app.kubernetes.io/component=porter pass.'
      : (refusal?.message ?? 'Its events say why.');
  }

  private notStarted(obstacle: string | null): SlipwayError {
    const { uri } = this.errand;
    return obstacle
      ? new SlipwayError('unreachable', `The pod that serves ${uri} did not start. ${obstacle}`)
      : new SlipwayError(
          'invalid',
          `Reading ${uri} takes a small pod, and no image is known for it; set a default image in Slipway's settings, or start a run with an image.`
        );
  }

  private async answers(): Promise<boolean> {
    try {
      await this.errand.probe();
      this.isMissed = false;
      return true;
    } catch (error) {
      if (error instanceof SlipwayError && error.code === 'asleep') {
        return false;
      }
      throw error;
    }
  }

  /** A server's own image is on its node already. Any other default may be a guess. */
  private async nextImage(tried: Set<string>): Promise<string | undefined> {
    const { namespace } = this;
    const sources = [
      async () => (await namespace.serverPod()) && namespace.defaultImage(),
      async () => this.offered,
      async () => (await this.notes.read()).image,
      async () => (await this.claims())[0]?.metadata?.annotations?.[LAST_IMAGE],
      () => namespace.defaultImage(),
      // One may have been offered while the others were tried.
      async () => this.offered
    ];
    for (const source of sources) {
      const image = await source();
      if (image && !tried.has(image)) {
        return image;
      }
    }
    return undefined;
  }

  private async claims() {
    const { claim } = this.errand;
    return claim ? [await requireClaim(this.namespace.client, claim)] : [];
  }

  /** Null where another process was quicker. */
  private async create(image: string): Promise<V1Job | null> {
    const { namespace, name } = this;
    const { client } = namespace;
    const setting = await namespace.podSetting(image, await this.claims());
    const [pod] = await Promise.all([
      admissiblePorter(client, name, this.errand.duty, setting),
      this.removeBarePod()
    ]);
    await namespace.provideRunner();
    return tolerating([409], client.create('jobs', porterJob(name, pod)));
  }

  /** Earlier releases left a pod of this name behind. */
  private async removeBarePod(): Promise<void> {
    const { client } = this.namespace;
    const pod = await client.get<V1Pod>('pods', this.name);
    if (pod && observePod(pod, Date.now()).phase === 'ended') {
      await client.delete('pods', this.name);
    }
  }

  /** Not one that another process has made under the same name since. */
  private async remove({ metadata }: V1Job): Promise<void> {
    const { client } = this.namespace;
    const body = { propagationPolicy: 'Background', preconditions: { uid: metadata?.uid } };
    await tolerating([404, 409], client.json('DELETE', client.path('jobs', this.name), { body }));
  }

  /** Reading runs later needs an image too, and may be given none. */
  private async remember(image: string): Promise<void> {
    const { claim } = this.errand;
    await this.notes.add({ image });
    if (claim) {
      const metadata = { annotations: { [LAST_IMAGE]: image } };
      const patch = this.namespace.client.patch('persistentvolumeclaims', claim, { metadata });
      await tolerating([403], patch);
    }
  }
}
