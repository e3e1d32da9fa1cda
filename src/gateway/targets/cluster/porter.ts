import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod } from '@kubernetes/client-node';
import { SlipwayError } from '../../../contract/errors';
import { PORTER_PORT, porterPod } from '../../../core/kubernetes/claim-store';
import { observePod } from '../../../core/kubernetes/diagnosis';
import { keys } from '../../../core/store/layout';
import { sha256 } from '../../io/files';
import { tolerating } from '../../kubernetes/client';
import { PortForwardAgent } from '../../kubernetes/port-forward';
import { PorterStore } from '../../stores/porter';
import { requireClaim } from './claims';
import type { Namespace } from './namespace';

const START_MS = 120_000;
/** How long the porter may report one obstacle before the user hears of it. */
const STUCK_MS = 20_000;
const LAST_IMAGE = 'slipway/porter-image';

/** The short-lived pod that serves a claim store to this gateway. */
export class Porter {
  readonly store: PorterStore;
  private readonly name: string;
  private waking: Promise<void> | null = null;

  constructor(
    private readonly namespace: Namespace,
    private readonly claim: string
  ) {
    this.name = `slipway-porter-${sha256(claim).slice(0, 8)}`;
    this.store = new PorterStore(
      claim,
      new PortForwardAgent(namespace.client, this.name, PORTER_PORT)
    );
  }

  wake(image?: string): Promise<void> {
    return (this.waking ??= this.start(image).finally(() => (this.waking = null)));
  }

  private async start(offered?: string): Promise<void> {
    const { client } = this.namespace;
    const began = Date.now();
    let started: string | undefined;
    let obstacle: string | null = null;
    while (!(await this.answers())) {
      const pod = await client.get<V1Pod>('pods', this.name);
      const observed = pod && observePod(pod, Date.now());
      obstacle = observed?.reason ?? obstacle;
      const failed = started && observed?.phase === 'ended';
      if (failed || Date.now() - began > (observed?.reason ? STUCK_MS : START_MS)) {
        await client.delete('pods', this.name);
        throw new SlipwayError(
          'unreachable',
          `The pod that serves ${this.store.uri} did not start. ${obstacle ?? 'Its events say why.'}`
        );
      }
      if (!pod) {
        started = await this.create(offered);
      } else if (observed?.phase === 'ended') {
        await client.delete('pods', this.name);
      }
      await sleep(200);
    }
    if (started) {
      // Reading runs later needs an image too, and may be given none.
      const metadata = { annotations: { [LAST_IMAGE]: started } };
      await tolerating([403], client.patch('persistentvolumeclaims', this.claim, { metadata }));
    }
  }

  private async answers(): Promise<boolean> {
    try {
      await this.store.exists(keys.probe('porter'));
      return true;
    } catch (error) {
      if (error instanceof SlipwayError && error.code === 'asleep') {
        return false;
      }
      throw error;
    }
  }

  private async create(offered?: string): Promise<string> {
    const { namespace, claim } = this;
    const known = await requireClaim(namespace.client, claim);
    const image =
      (await namespace.defaultImage()) || known.metadata?.annotations?.[LAST_IMAGE] || offered;
    if (!image) {
      throw new SlipwayError(
        'invalid',
        `Reading ${this.store.uri} takes a small pod, and no image is known for it; set a default image in Slipway's settings, or start a run with an image.`
      );
    }
    const pod = porterPod(this.name, claim, await namespace.podSetting(image, [known]));
    await namespace.provideRunner();
    await tolerating([409], namespace.client.create('pods', pod));
    return image;
  }
}
