import type { V1ConfigMap } from '@kubernetes/client-node';
import { ourLabels } from '../../../core/kubernetes/names';
import { type KubernetesClient, KubernetesError, tolerating } from '../../kubernetes/client';

const NAME = 'slipway-turn';
/** A turn that lasts longer was left by a process that died. */
const LONGEST_TURN_MS = 60_000;

/**
 * Lets one waiting job at a time look for room and start. Two that saw the same room would each
 * get half of their pods. A ConfigMap is the lock, because a stock account has no Leases.
 */
export class Turns {
  /** Timed by this machine's clock, which may differ from the cluster's. */
  private seen: { uid?: string; since: number } | null = null;

  constructor(private readonly client: KubernetesClient) {}

  /** False, without doing the work, while it is another's turn. */
  async take(work: () => Promise<boolean>): Promise<boolean> {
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
