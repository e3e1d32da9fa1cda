import type { IHost } from '../host/host';
import { LocalTarget } from './local';
import type { ITarget, ITargetAddress } from './target';

export async function targetAt(host: IHost, address: ITargetAddress): Promise<ITarget> {
  if (address.name === 'local') {
    return new LocalTarget(host);
  }
  // Loaded on demand: a local run should not wait for the Kubernetes client.
  const { ClusterTarget } = await import('./cluster/cluster');
  return new ClusterTarget(host, address);
}
