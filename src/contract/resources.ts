import * as z from 'zod';
import { JobKind } from './jobs';
import { ManagedKind } from './managed';
import { Count, Draft, Nothing, operation } from './operation';
import { RunState } from './runs';
import { Figure, Missing, Standing } from './usage';

/** What a tab can ask to hear of. Only what some visible tab follows is watched. */
export const Topic = z.enum([
  'quota',
  'resources',
  'jobs',
  'dashboard',
  'schedules',
  'targets',
  ...ManagedKind.options
]);
export type Topic = z.infer<typeof Topic>;

/** Names one gauge. Without a quota it shows the requests in use. */
const GaugeName = z.object({ quota: z.string().nullable(), resource: z.string() });
export type GaugeName = z.infer<typeof GaugeName>;

/** In cores, bytes or counts. */
export const QuotaRow = GaugeName.extend({
  used: Figure,
  hard: Figure,
  /** The quota counts only what these describe. */
  scopes: z.array(z.string()),
  /** Kubernetes counts nothing against such a key, as with `limits.nvidia.com/gpu`. */
  inert: z.boolean()
});
export type QuotaRow = z.infer<typeof QuotaRow>;

export const Quota = Standing.extend({ rows: z.array(QuotaRow) });
export type Quota = z.infer<typeof Quota>;

export const Share = GaugeName.extend({ amount: z.number() });
export type Share = z.infer<typeof Share>;

export const GpuModel = z.object({
  model: z.string(),
  resource: z.string(),
  /** On nodes that take pods. */
  total: z.number(),
  /** Null where other namespaces' pods cannot be read. */
  free: Figure,
  /** The most that one pod could get now. */
  freeOnOneNode: Figure,
  /** On nodes that are cordoned or not ready. */
  unavailable: z.number()
});
export type GpuModel = z.infer<typeof GpuModel>;

export const Queue = z.object({
  name: z.string(),
  /** Why it admits nothing. */
  halted: z.string().nullable(),
  pending: Figure,
  admitted: Figure,
  /** What its admitted workloads hold. A LocalQueue does not tell its limits. */
  usage: z.array(z.object({ resource: z.string(), amount: z.number() })),
  /** The oldest of the jobs that it holds back. Kueue may admit them in another order. */
  held: z.array(z.string())
});
export type Queue = z.infer<typeof Queue>;

export const Resources = z.object({
  /** Of all pods together. */
  requests: Quota,
  /** What pods that could not be created yet would add. */
  waiting: Standing.extend({ shares: z.array(Share) }),
  gpus: Standing.extend({ models: z.array(GpuModel) }),
  queues: Standing.extend({ queues: z.array(Queue) })
});
export type Resources = z.infer<typeof Resources>;

/** The owners that have no page of their own, and that `stopOwner` stops. */
export const PlainKind = z.enum([
  'notebook',
  'deployment',
  'statefulset',
  'pod',
  'experiment',
  'inferenceservice'
]);
export type PlainKind = z.infer<typeof PlainKind>;

/** What a user knows a pod as, and would stop to be rid of it. */
export const Owner = z.object({
  kind: z.enum([
    'run',
    ...JobKind.options,
    'notebook',
    'pipeline-run',
    'deployment',
    'statefulset',
    'pod',
    /** Only its title says what it is. */
    'other'
  ]),
  /** As Kubernetes spells it. Empty for an object that is only counted. */
  title: z.string(),
  name: z.string(),
  /** Shown in place of a name that is only an id. */
  label: z.string().optional(),
  /** Of a run, for those whose store does not have it. */
  job: z.object({ kind: JobKind, name: z.string() }).optional(),
  /** It is this Jupyter server. */
  isSelf: z.boolean().optional()
});
export type Owner = z.infer<typeof Owner>;

export const Holder = Owner.extend({
  amount: z.number(),
  /** The part of `amount` in pods that have not started. */
  pending: z.number(),
  /** What it would add, were its missing pods created. */
  waiting: z.number()
});
export type Holder = z.infer<typeof Holder>;

export const Holders = z.object({
  /** Largest first. */
  holders: z.array(Holder),
  /** How many are left out. */
  others: z.int(),
  missing: Missing.nullable()
});
export type Holders = z.infer<typeof Holders>;

export const Component = z.object({
  name: z.string(),
  /** `installed` is all that can be seen of one whose API is served. */
  status: z.enum(['healthy', 'degraded', 'down', 'installed', 'absent', 'unknown']),
  detail: z.string()
});
export type Component = z.infer<typeof Component>;

export const WorkKind = z.enum(['notebook', 'pipeline-run', 'experiment', 'trial']);
export type WorkKind = z.infer<typeof WorkKind>;

export const Work = Owner.extend({
  state: RunState,
  created: z.int()
});
export type Work = z.infer<typeof Work>;

/** Of what the cluster still has. All but `running` and `waiting` are within the period. */
export const Tally = z.object({
  created: z.int(),
  waiting: z.int(),
  running: z.int(),
  completed: z.int(),
  failed: z.int()
});
export type Tally = z.infer<typeof Tally>;

export const Dashboard = z.object({
  activity: z.array(Standing.extend({ kind: WorkKind, active: z.int(), total: z.int() })),
  jobs: z.array(Standing.extend({ kind: JobKind, title: z.string(), tally: Tally })),
  /** Newest first, without Slipway's runs. */
  recent: z.array(Work)
});
export type Dashboard = z.infer<typeof Dashboard>;

export const resourcesEvents = [
  z.object({ type: z.literal('quota'), quota: Quota }),
  z.object({ type: z.literal('resources'), resources: Resources }),
  /** Ask for it again. */
  z.object({ type: z.literal('changed'), topic: Topic })
] as const;
export type ResourcesEvent = z.infer<(typeof resourcesEvents)[number]>;

export const resourcesOperations = {
  /** For as long as the stream of events that was opened with this `listener` lasts. */
  followTopics: operation(
    'POST',
    'events/topics',
    z.object({ listener: z.string(), topics: z.array(Topic) }),
    Nothing
  ),
  resources: operation('GET', 'resources', Nothing, Resources.extend({ quota: Quota })),
  holders: operation(
    'GET',
    'resources/holders',
    z.object({ quota: z.string().optional(), resource: z.string().min(1) }),
    Holders
  ),
  /** What the largest step of a draft would add to each gauge. */
  share: operation('POST', 'resources/share', Draft, z.array(Share)),
  podOwner: operation('GET', 'resources/pods/:pod/owner', z.object({ pod: z.string() }), Owner),
  /** Stops a server or a served model, scales a Deployment or StatefulSet to zero, or deletes the rest. */
  stopOwner: operation(
    'POST',
    'resources/stop',
    z.object({
      kind: PlainKind,
      name: z.string().min(1)
    }),
    Nothing
  ),
  dashboard: operation('GET', 'dashboard', z.object({ seconds: Count.default(3600) }), Dashboard),
  components: operation('GET', 'dashboard/components', Nothing, z.array(Component))
};
