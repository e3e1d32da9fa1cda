import type {
  CoreV1Event,
  KubernetesObject,
  V1Deployment,
  V1LimitRange,
  V1Node,
  V1Pod,
  V1ResourceQuota,
  V1StatefulSet
} from '@kubernetes/client-node';
import { JobKind } from '../../contract/jobs';
import { ManagedKind } from '../../contract/managed';
import type { Topic, WorkKind } from '../../contract/resources';
import { groupBy } from '../../core/group-by';
import { type IEvent, toEvents } from '../../core/kubernetes/events';
import { LABELS } from '../../core/kubernetes/names';
import { MANAGED_KINDS } from '../../core/managed/kinds';
import { RUN_LABEL } from '../../core/pipelines/sighting';
import { asksForGpus, hasGpus } from '../../core/resources/gpu-models';
import type { Find } from '../../core/resources/owners';
import type { LocalQueue } from '../../core/resources/queues';
import { slimMetadata, slimNode, slimPod, slimWorkload } from '../../core/resources/slim';
import { SCHEDULE_LABEL } from '../../core/schedules/cron-job';
import type { KatibTrial } from '../../core/tuning/katib';
import { slimTrial } from '../../core/tuning/kind';
import { KINDS } from '../../core/workloads/kinds';
import type { IWorkload, IWorkloadKind } from '../../core/workloads/workload';
import type { KubernetesClient } from '../kubernetes/client';
import { type IMirrored, Mirror } from '../kubernetes/mirror';
import { managedResource } from '../managed/resources';
import { ON_A_NODE } from '../targets/cluster/room';
import { resourcesOf } from '../targets/cluster/workloads';

/** Those that only say that all goes well. A large namespace has tens of thousands. */
const ROUTINE_EVENTS = ['Created', 'Started', 'Killing', 'Completed', 'SuccessfulDelete'];

/** Every collection that the gauges, the lists and the dashboard read. None is read unasked. */
export class Mirrors {
  readonly quotas: Mirror<V1ResourceQuota>;
  readonly limitRanges: Mirror<V1LimitRange>;
  readonly pods: Mirror<V1Pod>;
  readonly events: Mirror<IEvent>;
  readonly jobs: { kind: IWorkloadKind; mirror: Mirror<IWorkload> }[];
  readonly scaled: { title: string; mirror: Mirror<V1Deployment | V1StatefulSet> }[];
  /** Only the metadata of those of Pipelines. */
  readonly workflows: Mirror<IWorkload>;
  readonly work: { kind: WorkKind; title: string; mirror: Mirror<IWorkload> }[];
  readonly managed: Record<ManagedKind, Mirror<KubernetesObject>>;
  readonly trials: Mirror<KatibTrial>;
  /** Only their conditions, which say why an experiment's algorithm has failed. */
  readonly suggestions: Mirror<IWorkload>;
  /** Kueue's current API, and the one before. */
  private readonly queues: [Mirror<LocalQueue>, Mirror<LocalQueue>];
  /** Only their versions, to know when the lists of schedules and of burst targets must be read. */
  readonly cronJobs: Mirror<unknown>;
  readonly secrets: Mirror<unknown>;
  /** Only those with GPUs. */
  readonly nodes: Mirror<V1Node>;
  /** Of all namespaces. */
  readonly gpuPods: Mirror<V1Pod>;
  private readonly byTitle: Map<string, { mirror: Mirror<KubernetesObject> }[]>;

  constructor(client: KubernetesClient) {
    const mirror = <T>(
      source: IMirrored<T>['source'],
      noun: string,
      slim: IMirrored<T>['slim'],
      more: Pick<IMirrored<T>, 'query' | 'metadataOnly'> = {}
    ) => new Mirror<T>(client, { source, noun, slim, ...more });
    const whole = <T extends KubernetesObject>(object: T): T => ({
      ...object,
      metadata: slimMetadata(object.metadata)
    });
    const withoutSpec = ({ metadata, status }: IWorkload<object, { readyReplicas?: number }>) => ({
      metadata: slimMetadata(metadata),
      status: { conditions: status?.conditions, readyReplicas: status?.readyReplicas }
    });
    const scaled = (object: IWorkload) => slimWorkload(object) as V1Deployment;

    this.quotas = mirror('resourcequotas', 'quotas', whole<V1ResourceQuota>);
    this.limitRanges = mirror('limitranges', 'LimitRanges', whole<V1LimitRange>);
    this.pods = mirror('pods', 'pods', slimPod);
    this.events = mirror('events', 'events', (event: CoreV1Event) => toEvents([event])[0], {
      query: { fieldSelector: ROUTINE_EVENTS.map(reason => `reason!=${reason}`).join() }
    });
    this.jobs = JobKind.options.flatMap(id =>
      resourcesOf(id).map(resource => ({
        kind: KINDS[id],
        mirror: mirror(resource, `${KINDS[id].title}s`, slimWorkload)
      }))
    );
    this.scaled = [
      { title: 'StatefulSet', mirror: mirror('statefulsets', 'StatefulSets', scaled) },
      { title: 'Deployment', mirror: mirror('deployments', 'Deployments', scaled) }
    ];
    // A Workflow's status may be a megabyte, and its phase is a label too.
    const labelled = { query: { labelSelector: RUN_LABEL }, metadataOnly: true };
    this.workflows = mirror('workflows', 'Argo Workflows', withoutSpec, labelled);
    this.work = [
      {
        kind: 'notebook',
        title: 'Notebook',
        mirror: mirror('notebooks', 'notebook servers', withoutSpec)
      },
      { kind: 'pipeline-run', title: 'Workflow', mirror: this.workflows },
      {
        kind: 'experiment',
        title: 'Experiment',
        mirror: mirror('experiments', 'Katib experiments', withoutSpec)
      },
      { kind: 'trial', title: 'Trial', mirror: mirror('trials', 'Katib trials', withoutSpec) }
    ];
    this.managed = Object.fromEntries(
      ManagedKind.options.map(id => {
        const { noun, slim } = MANAGED_KINDS[id];
        return [id, mirror(managedResource(id), `${noun}s`, slim)];
      })
    ) as Mirrors['managed'];
    this.trials = mirror('trials', 'Katib trials', slimTrial);
    this.suggestions = mirror('suggestions', 'Katib suggestions', withoutSpec);
    const jobs = this.jobs.map(({ kind, mirror }) => ({ title: kind.title, mirror }));
    this.byTitle = groupBy([...jobs, ...this.scaled, ...this.parents], ({ title }) => title);
    this.queues = [
      mirror('localqueues', 'Kueue queues', whole<LocalQueue>),
      mirror('localqueues.v1beta1', 'Kueue queues', whole<LocalQueue>)
    ];
    const version = ({ metadata }: KubernetesObject) => metadata?.resourceVersion;
    this.cronJobs = mirror('cronjobs', 'CronJobs', version, {
      query: { labelSelector: SCHEDULE_LABEL },
      metadataOnly: true
    });
    this.secrets = mirror('secrets', 'Secrets', version, {
      query: { fieldSelector: 'type=Opaque', labelSelector: `!${LABELS.run}` },
      metadataOnly: true
    });
    this.nodes = mirror('/api/v1/nodes', 'nodes', (node: V1Node) =>
      hasGpus(node) ? slimNode(node) : null
    );
    this.gpuPods = mirror(
      '/api/v1/pods',
      "other namespaces' pods",
      (pod: V1Pod) => (asksForGpus(pod) ? { spec: slimPod(pod).spec } : null),
      { query: { fieldSelector: ON_A_NODE } }
    );
  }

  get allJobs(): Mirror<IWorkload>[] {
    return this.jobs.map(({ mirror }) => mirror);
  }

  /** What it takes to say how much of a quota is held, and how much is waited for. */
  get workloads(): Mirror<unknown>[] {
    return [this.pods, ...this.allJobs, ...this.scaled.map(({ mirror }) => mirror)];
  }

  /** What it takes to say by whom. Workflows and trials are read only where one has something. */
  get owners(): Mirror<unknown>[] {
    const objects = [this.pods, ...this.allJobs].flatMap<KubernetesObject>(({ all }) => all ?? []);
    const above = this.parents.filter(({ title }) =>
      objects.some(({ metadata }) => metadata?.ownerReferences?.some(one => one.kind === title))
    );
    return [...this.workloads, ...above.map(({ mirror }) => mirror)];
  }

  /** What they own does not always carry their name, or that of their experiment. */
  private get parents() {
    return this.work.filter(({ kind }) => kind === 'pipeline-run' || kind === 'trial');
  }

  get servedQueues(): Mirror<LocalQueue> {
    const [current, earlier] = this.queues;
    return current.standing?.missing?.why === 'absent' ? earlier : current;
  }

  of(topic: Topic): Mirror<unknown>[] {
    const { quotas, limitRanges, pods, allJobs, nodes } = this;
    switch (topic) {
      case 'quota':
        return [quotas];
      case 'resources': {
        const onNodes = nodes.all?.length ? [nodes, this.gpuPods] : [nodes];
        const queues = new Set([this.queues[0], this.servedQueues]);
        return [quotas, limitRanges, ...this.workloads, ...onNodes, ...queues];
      }
      case 'jobs':
        return [pods, this.events, ...allJobs];
      case 'schedules':
        return [this.cronJobs];
      case 'targets':
        return [this.secrets];
      case 'dashboard':
        return [pods, ...allJobs, ...this.work.map(({ mirror }) => mirror)];
      default: {
        const kinds = [topic, ...(MANAGED_KINDS[topic].relatives ?? [])];
        const below = topic === 'experiment' ? [this.trials, this.suggestions] : [];
        return [pods, this.events, ...kinds.map(id => this.managed[id]), ...below];
      }
    }
  }

  /** Wait for the first answer of each. What one shows may call for another. */
  async load(wanted: () => Mirror<unknown>[]): Promise<void> {
    const holds = wanted().map(mirror => mirror.hold(() => undefined));
    do {
      await Promise.all(wanted().map(mirror => mirror.ready()));
    } while (!wanted().every(({ standing }) => standing));
    holds.forEach(release => release());
  }

  readonly find: Find = (title, name) =>
    this.byTitle
      .get(title)
      ?.map(({ mirror }) => mirror.get(name))
      .find(Boolean);
}
