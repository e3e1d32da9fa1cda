import type { V1ConfigMap } from '@kubernetes/client-node';
import type { Step } from '../../../contract/plan';
import { ourLabels } from '../../../core/kubernetes/names';
import { membersOf } from '../../../core/training/members';
import { type KubernetesClient, KubernetesError, tolerating } from '../../kubernetes/client';
import type { ILaunch } from '../target';
import type { IPrepared } from './preparation';
import { findRoom } from './room';
import type { StepJobs } from './step-jobs';

const NAME = 'slipway-turn';
/** A turn that lasts longer was left by a process that died. */
const LONGEST_TURN_MS = 60_000;

/** One pod starts whole or not at all, and Kueue admits a job only whole. */
export function needsRoomForAll({ training, compute }: Step): boolean {
  return training !== null && !compute.queue;
}

/**
 * Lets one waiting job at a time look for room and start. Two that saw the same room would each
 * get half of their pods. A ConfigMap is the lock, because a stock account has no Leases.
 */
export class Turns {
  /** Timed by this machine's clock, which may differ from the cluster's. */
  private seen: { uid?: string; since: number } | null = null;

  constructor(private readonly client: KubernetesClient) {}

  /** Call `start` if all of the attempt's pods have room now, and say whether it was called. */
  async startWhole(
    jobs: StepJobs,
    { attempt, step }: ILaunch,
    prepare: () => Promise<IPrepared>,
    start: () => Promise<void>
  ): Promise<boolean> {
    if (!needsRoomForAll(step) || (await jobs.sight(attempt)).job) {
      return start().then(() => true);
    }
    const { scalable } = await prepare();
    const fits = async () => (await findRoom(this.client, scalable)).verdict === 'fits';
    return (
      (await fits()) &&
      this.take(async () => {
        if (!(await fits())) {
          return false;
        }
        await start();
        await jobs.awaitPods(attempt, membersOf(step.training!).length);
        return true;
      })
    );
  }

  /** False, without doing the work, while it is another's turn. */
  private async take(work: () => Promise<boolean>): Promise<boolean> {
    const lock: V1ConfigMap = { metadata: { name: NAME, labels: ourLabels('turn') } };
    let mine: V1ConfigMap;
    try {
      mine = await this.client.create('configmaps', lock);
    } catch (error) {
      if (!(error instanceof KubernetesError) || ![403, 409].includes(error.status)) {
        throw error;
      }
      // A quota on ConfigMaps must not keep the job from ever starting.
      return error.status === 403 ? work() : this.breakIfAbandoned();
    }
    try {
      return await work();
    } finally {
      await this.end(mine);
    }
  }

  private async breakIfAbandoned(): Promise<false> {
    const lock = await this.client.get<V1ConfigMap>('configmaps', NAME);
    if (lock && this.seen?.uid !== lock.metadata?.uid) {
      this.seen = { uid: lock.metadata?.uid, since: Date.now() };
    } else if (lock && Date.now() - this.seen!.since > LONGEST_TURN_MS) {
      await this.end(lock);
    }
    return false;
  }

  private async end({ metadata }: V1ConfigMap): Promise<void> {
    const body = { preconditions: { uid: metadata?.uid } };
    const path = this.client.path('configmaps', NAME);
    await tolerating([403, 404, 409], this.client.json('DELETE', path, { body }));
  }
}
