import type { CoreV1Event, V1Pod } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import type { JobKind, JobLog } from '../../../contract/jobs';
import { mainContainer } from '../../../core/kubernetes/diagnosis';
import { bySecond, createdIn, type IEvent, toEvents } from '../../../core/kubernetes/events';
import { createdAt } from '../../../core/kubernetes/objects';
import { mergeLogs } from '../../../core/log/tails';
import { KINDS } from '../../../core/workloads/kinds';
import type { ISighting } from '../../../core/workloads/replicas';
import type { IWorkload } from '../../../core/workloads/workload';
import { textOf } from '../../io/http';
import { type KubernetesClient, type Resource, tolerating } from '../../kubernetes/client';

const MOST_LOG_LINES = 20_000;
const MOST_LOG_BYTES = 16 << 20;
export const LOGS_AT_ONCE = 8;
/** With more objects than this, one list of the namespace's events costs less than one for each. */
const FEW_OBJECTS = 6;

/** Names one job. `resource` is needed only where a kind has several. */
export interface IJobAddress {
  kind: JobKind;
  name: string;
  resource?: Resource;
}

export function resourceOf({ kind, resource }: Omit<IJobAddress, 'name'>): Resource {
  return resource ?? `${kind}s`;
}

/** The Training Operator serves MPIJob as v1, and the MPI Operator as v2beta1. */
export function resourcesOf(kind: JobKind): Resource[] {
  return kind === 'mpijob' ? ['mpijobs', 'mpijobs.v2beta1'] : [resourceOf({ kind })];
}

/** Reads jobs of any kind, with their pods, events and logs. */
export class Workloads {
  constructor(private readonly client: KubernetesClient) {}

  /** Without events. */
  async sight(address: IJobAddress): Promise<ISighting> {
    const labelSelector = Object.entries(KINDS[address.kind].podLabels(address.name))
      .map(([key, values]) => `${key} in (${values.join()})`)
      .join();
    const [job, pods] = await Promise.all([
      this.client.get<IWorkload>(resourceOf(address), address.name),
      this.client.list<V1Pod>('pods', { labelSelector })
    ]);
    return { job, pods, events: [] };
  }

  async withEvents({ kind, name }: IJobAddress, sighting: ISighting): Promise<ISighting> {
    const { job, pods } = sighting;
    const above = [name, ...KINDS[kind].between(name, job)];
    const isLarge = above.length + pods.length > FEW_OBJECTS;
    const all = isLarge ? await this.events() : null;
    const about = async (names: string[]) =>
      all?.filter(event => names.includes(event.about)) ??
      (await Promise.all(names.map(one => this.events(one)))).flat();
    const ofJob = await about(above);
    const below = new Set([...createdIn(ofJob), ...pods.map(pod => pod.metadata!.name!)]);
    // An earlier job may have had the same name.
    const since = job ? createdAt(job) : 0;
    const events = [...ofJob, ...(await about([...below]))]
      .filter(({ time }) => time >= since)
      .sort(bySecond);
    return { ...sighting, events };
  }

  /** Empty where the container has not started, or its log is gone or forbidden. */
  async log(pod: V1Pod, query: Record<string, string>, mayBeForbidden = true): Promise<string> {
    const path = `${this.client.path('pods', pod.metadata!.name)}/log`;
    const container = mainContainer(pod)!.name;
    const log = await tolerating(
      mayBeForbidden ? [400, 403, 404] : [400, 404],
      this.client.stream('GET', path, { query: { container, ...query } })
    );
    return log ? textOf(log) : '';
  }

  /** The end of each one's log, or its last `seconds`. */
  async mergedLog(
    sources: { replica: string; pod: V1Pod; container?: string }[],
    seconds?: number
  ): Promise<JobLog> {
    const each = Math.ceil(MOST_LOG_LINES / Math.max(sources.length, 1));
    const query = {
      timestamps: 'true',
      ...(seconds && { sinceSeconds: String(seconds) }),
      tailLines: String(each),
      limitBytes: String(Math.ceil(MOST_LOG_BYTES / Math.max(sources.length, 1)))
    };
    const logs = await pLimit(LOGS_AT_ONCE).map(sources, async ({ replica, pod, container }) => ({
      replica,
      text: await this.log(pod, { ...query, ...(container && { container }) }, false)
    }));
    return mergeLogs(logs, each);
  }

  async events(about?: string): Promise<IEvent[]> {
    const query = about ? { fieldSelector: `involvedObject.name=${about}` } : undefined;
    return toEvents(
      (await tolerating([403], this.client.list<CoreV1Event>('events', query))) ?? []
    );
  }
}
