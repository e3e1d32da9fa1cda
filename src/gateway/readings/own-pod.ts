import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { IN_CLUSTER } from '../../contract/connection';
import { nvidiaGpusOf } from '../../core/readings/subjects';
import { readContexts } from '../kubernetes/contexts';
import type { ClusterTarget } from '../targets/cluster/cluster';

/** A cluster that is away must not hold up the server's own gauges. */
const PATIENCE_MS = 2000;

/** The name of this server's pod, if it runs in the connected namespace. */
export function ownPodIn({ host, client }: ClusterTarget): string | null {
  if (!host.env.KUBERNETES_SERVICE_HOST) {
    return null;
  }
  const own = readContexts(host.env).all.find(({ name }) => name === IN_CLUSTER);
  return own?.namespace === client.namespace ? hostname() : null;
}

/** Null where the pod cannot be read. */
export async function reservedGpus(target: ClusterTarget | undefined): Promise<number | null> {
  const read = async () => (target && ownPodIn(target) ? target.namespace.serverPod() : null);
  const own = await Promise.race([read().catch(() => null), sleep(PATIENCE_MS, null)]);
  return own && nvidiaGpusOf(own.container);
}
