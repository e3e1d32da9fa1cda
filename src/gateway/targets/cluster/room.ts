import type {
  V1APIGroupList,
  V1LimitRange,
  V1Node,
  V1Pod,
  V1PriorityClass,
  V1ResourceQuota
} from '@kubernetes/client-node';
import type { Room } from '../../../contract/training';
import { bearsAutoscalerMark, mayAutoscale } from '../../../core/room/autoscaler';
import type { IDemand, IScalable } from '../../../core/room/demand';
import { doubtsAbout } from '../../../core/room/doubts';
import { type INodeRoom, nodeRooms } from '../../../core/room/node-rooms';
import { nodeObstacle } from '../../../core/room/nodes';
import { type IPodGroup, podCost } from '../../../core/room/pod-cost';
import { admitted, findObstacle, type IPlace, judgeRoom } from '../../../core/room/room';
import { scopesOf } from '../../../core/room/scopes';
import { KubernetesError, type KubernetesClient, tolerating } from '../../kubernetes/client';

const AUTOSCALER_STATUS = '/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status';
/** Lets the API server answer from its cache: these lists are long on a large cluster. */
const CACHED = { resourceVersion: '0' };
export const ON_A_NODE = 'spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed';

/** Whether the whole job can start now. It only reads. */
export async function findRoom(client: KubernetesClient, job: IScalable): Promise<Room> {
  const survey = new Survey(client);
  const demand = job.at(job.size);
  const place = await survey.place(demand);
  const pods = findObstacle(demand, place)?.wantsPods ? await survey.ownPods() : [];
  return {
    ...judgeRoom(job, place, pods),
    unchecked: [...survey.unchecked.sort(), ...doubtsAbout(demand, place)]
  };
}

/** Reads no more than one job needs, and notes what had to be left out. */
class Survey {
  readonly unchecked: string[] = [];

  constructor(private readonly client: KubernetesClient) {}

  async place(demand: IDemand): Promise<IPlace> {
    const { client } = this;
    const [quotas, limitRanges, nodes] = await Promise.all([
      this.list<V1ResourceQuota>(client.path('resourcequotas'), 'quotas'),
      this.list<V1LimitRange>(client.path('limitranges'), 'LimitRanges'),
      this.list<V1Node>('/api/v1/nodes', 'the sizes, labels and taints of nodes', CACHED)
    ]);
    const place: IPlace = {
      namespace: client.namespace,
      quotas: quotas ?? [],
      limitRanges: limitRanges ?? [],
      nodes: null
    };
    const groups = admitted(demand, place);
    const [defaultPriority, rooms] = await Promise.all([
      this.defaultPriority(groups, place.quotas),
      nodes && this.rooms(groups, nodes)
    ]);
    return { ...place, defaultPriority, nodes: rooms };
  }

  async ownPods(): Promise<V1Pod[]> {
    return (await this.list<V1Pod>(this.client.path('pods'), 'who holds the quota')) ?? [];
  }

  private async defaultPriority(groups: IPodGroup[], quotas: V1ResourceQuota[]) {
    const matters =
      groups.some(({ pod }) => !pod.spec.priorityClassName) &&
      quotas.flatMap(scopesOf).some(({ scopeName }) => scopeName === 'PriorityClass');
    const classes = matters
      ? await this.list<V1PriorityClass>(
          '/apis/scheduling.k8s.io/v1/priorityclasses',
          'whether a default priority class puts the job under another quota'
        )
      : null;
    return classes?.find(({ globalDefault }) => globalDefault)?.metadata?.name;
  }

  private async rooms(groups: IPodGroup[], nodes: V1Node[]): Promise<INodeRoom[] | null> {
    // A pool that is scaled to zero has no nodes to read.
    if (nodes.length > 0 && !nodes.some(bearsAutoscalerMark)) {
      const rooms = nodeRooms(nodes, await this.competitors(groups));
      if (!nodeObstacle(groups, rooms, this.client.namespace) || !(await this.autoscales(nodes))) {
        return rooms;
      }
    }
    this.unchecked.push('nodes, as an autoscaler may add some');
    return null;
  }

  private async competitors(groups: IPodGroup[]): Promise<V1Pod[]> {
    if (!groups.some(({ pod }) => Object.values(podCost(pod).requests).some(Boolean))) {
      return [];
    }
    if (groups.some(({ pod }) => pod.spec.priorityClassName)) {
      this.unchecked.push('what is free on the nodes, as its priority may displace other pods');
      return [];
    }
    const query = { ...CACHED, fieldSelector: ON_A_NODE };
    return (await this.list<V1Pod>('/api/v1/pods', 'what is free on the nodes', query)) ?? [];
  }

  private async autoscales(nodes: V1Node[]): Promise<boolean> {
    const [apis, status] = await Promise.all([
      tolerating([403, 404], this.client.json<V1APIGroupList>('GET', '/apis')),
      this.autoscalerStatus()
    ]);
    return mayAutoscale(nodes, apis?.groups.map(({ name }) => name) ?? [], status);
  }

  private async autoscalerStatus(): Promise<'present' | 'absent' | 'hidden'> {
    try {
      await this.client.json('GET', AUTOSCALER_STATUS);
      return 'present';
    } catch (error) {
      if (error instanceof KubernetesError && [403, 404].includes(error.status)) {
        return error.status === 404 ? 'absent' : 'hidden';
      }
      throw error;
    }
  }

  private async list<T>(path: string, what: string, query = {}): Promise<T[] | null> {
    const list = await tolerating(
      [403, 404],
      this.client.json<{ items: T[] }>('GET', path, { query })
    );
    if (!list) {
      this.unchecked.push(what);
    }
    return list && list.items;
  }
}
