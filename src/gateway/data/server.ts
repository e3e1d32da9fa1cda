import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import { IN_CLUSTER } from '../../contract/connection';
import type { CopyOffer } from '../../contract/data';
import type { IHost } from '../host/host';
import { memoize, memoizeEach } from '../io/memo';
import type { IDraftRequest } from '../planning/request';
import { hasMode, servesOneNode } from '../targets/cluster/claims';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { type IDataVolume, volumesOf } from './volumes';

/** The pod that the kernel runs in. */
export interface IServer {
  volumes: IDataVolume[];
  image: string;
  /** That of a step at home which names none. */
  defaultImage: string | null;
  /** When its container began. */
  started: number | null;
  /** Null where any node may mount the claim. */
  limitOf(claim: string): Promise<CopyOffer['why'] | null>;
}

const ownClusters = new WeakMap<IHost, () => Promise<ClusterTarget>>();
const limits = new WeakMap<ClusterTarget, IServer['limitOf']>();

/** Null off the cluster, and where the account may not read its own pod. */
export async function findServer(host: IHost, { home }: IDraftRequest): Promise<IServer | null> {
  if (!host.env.KUBERNETES_SERVICE_HOST) {
    return null;
  }
  const near = await home?.();
  const target = near && (await near.namespace.serverPod()) ? near : await ownCluster(host);
  const own = await target.namespace.serverPod();
  if (!own) {
    return null;
  }
  const { pod, container } = own;
  const status = pod.status?.containerStatuses?.find(({ name }) => name === container.name);
  const started = status?.state?.running?.startedAt;
  limits.set(target, limits.get(target) ?? memoizeEach(claim => limitOf(target, claim)));
  return {
    volumes: volumesOf(pod, container, target === near),
    image: container.image ?? '',
    defaultImage: (await near?.namespace.defaultImage()) ?? null,
    started: started ? new Date(started).getTime() : null,
    limitOf: limits.get(target)!
  };
}

function ownCluster(host: IHost): Promise<ClusterTarget> {
  const open = async () =>
    new (await import('../targets/cluster/cluster')).ClusterTarget(host, { context: IN_CLUSTER });
  ownClusters.set(host, ownClusters.get(host) ?? memoize(open));
  return ownClusters.get(host)!();
}

/** A claim cannot change its modes, nor go while the server has it. */
async function limitOf({ client }: ClusterTarget, name: string): ReturnType<IServer['limitOf']> {
  const claim = await client.get<V1PersistentVolumeClaim>('persistentvolumeclaims', name);
  if (!claim || !servesOneNode(claim)) {
    return null;
  }
  return hasMode(claim, 'ReadWriteOncePod') ? 'one-pod' : 'one-node';
}
