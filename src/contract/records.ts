import * as z from 'zod';
import { Placement } from './burst';
import { BlobRef, FormatVersion, StoredFile } from './plan';
import { Replica } from './training';
import { Figure, Figures, GpuReading } from './usage';

export const RunId = z.string().regex(/^[a-z0-9][a-z0-9-]{0,62}$/, 'not the id of a run');

export const Place = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('local') }),
  z.object({
    kind: z.literal('cluster'),
    namespace: z.string(),
    /** The namespace's UID, which tells apart two clusters that share a store. */
    uid: z.string().nullable()
  })
]);
export type Place = z.infer<typeof Place>;

/** Times are milliseconds since 1970. */
const Written = z.object({ version: FormatVersion, time: z.int() });

export const RunRecord = Written.extend({
  id: RunId,
  plan: BlobRef,
  /** The values that replace defaults, as JSON text. */
  parameters: z.record(z.string(), z.string()),
  place: Place,
  /** The notebook's absolute path on the machine that submitted it. */
  source: z.string(),
  /** Whether steps that are unchanged take their results from earlier runs. */
  reuse: z.boolean().default(false),
  /** A run of the same plan whose finished steps this one takes over. */
  resumes: RunId.nullable().default(null),
  /** Whether its steps wait for room in the quota, rather than being refused. */
  waits: z.boolean().default(false),
  /** Its job was only printed. The runner lists the run, if someone creates that job. */
  staged: z.boolean().default(false),
  /** Kubeflow Pipelines orders its steps, in place of a conductor. */
  onPipelines: z.boolean().default(false),
  /** It is one component of somebody's pipeline there, whose run is not Slipway's to end. */
  isPart: z.boolean().default(false),
  /** The name of its experiment there, if Slipway submitted it. */
  experiment: z.string().nullable().default(null),
  /** The schedule that started it. */
  schedule: z.string().nullable().default(null),
  /** The Katib experiment of which it is a trial. */
  tuning: z.string().optional()
});
export type RunRecord = z.infer<typeof RunRecord>;

export const ConductorRecord = Written.extend({ host: z.string(), pid: z.int() });
export type ConductorRecord = z.infer<typeof ConductorRecord>;

/** Names the run in Kubeflow Pipelines. */
export const PipelineRecord = Written.extend({ id: z.string() });

/** Leads back from that to the run's own id. */
export const PipelineIndexEntry = z.object({ run: z.string() });

/** How Pipelines ended a run whose steps did not all succeed. `step` is an id. */
export const PipelineEnd = Written.extend({
  cancelled: z.boolean(),
  step: z.string().nullable(),
  reason: z.string()
});
export type PipelineEnd = z.infer<typeof PipelineEnd>;

/** The conductor's decision that there is to be an attempt, and what that starts from. */
export const OrderRecord = Written.extend({
  /** In the notebook's order. `step` is a name. */
  inputs: z.array(z.object({ step: z.string(), handover: BlobRef })),
  /** Whether those are all that can matter, so that the result needs no check. */
  certain: z.boolean(),
  /** How many of the step's retries this uses up. */
  retry: z.int(),
  /** Why it is not the first attempt. */
  note: z.string().nullable()
});
export type OrderRecord = z.infer<typeof OrderRecord>;

/** The conductor's decision that a step gets no more attempts. */
export const VerdictRecord = Written.extend({
  attempt: z.int().nullable(),
  succeeded: z.boolean(),
  /** Set where no attempt says why it failed. */
  reason: z.string().nullable()
});
export type VerdictRecord = z.infer<typeof VerdictRecord>;

/** Written by whoever started the attempt. */
export const LaunchRecord = Written.extend({
  host: z.string().optional(),
  pid: z.int().optional(),
  /** The pod of Pipelines that runs the attempt itself, with no job. */
  pod: z.string().optional(),
  manifest: z.record(z.string(), z.unknown()).optional(),
  burst: Placement.optional()
});
export type LaunchRecord = z.infer<typeof LaunchRecord>;

export const StartRecord = Written.extend({ host: z.string(), pid: z.int(), python: z.string() });
export type StartRecord = z.infer<typeof StartRecord>;

export const Failure = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('exception'),
    cell: z.int(),
    line: z.int().nullable(),
    /** Where the cell only stands for a script: such as `train.py, line 3`. */
    place: z.string().optional(),
    name: z.string(),
    message: z.string(),
    traceback: z.array(z.string())
  }),
  z.object({
    kind: z.literal('crash'),
    cell: z.int().nullable(),
    status: z.int(),
    signal: z.string().nullable(),
    /** The Jupyter kernel that ended, where the cells are not Python. */
    kernel: z.string().optional(),
    /** Whether the kernel counted a kill for memory. Only a training looks. */
    outOfMemory: z.boolean().optional()
  }),
  z.object({ kind: z.literal('setup'), message: z.string() }),
  z.object({
    kind: z.literal('timeout'),
    cell: z.int().nullable(),
    seconds: z.number(),
    /** The limit was the training's deadline rather than the step's timeout. */
    isDeadline: z.boolean().optional()
  }),
  /** A training lost a process, or without a signal a whole node, and had no restart left. */
  z.object({
    kind: z.literal('lost'),
    cell: z.int().nullable(),
    signal: z.string().nullable(),
    restarts: z.int()
  }),
  /** The step needed a variable that did not reach it. */
  z.object({
    kind: z.literal('value'),
    cell: z.int().nullable(),
    name: z.string(),
    message: z.string()
  })
]);
export type Failure = z.infer<typeof Failure>;

export const ResultRecord = Written.extend({
  outcome: z.enum(['succeeded', 'failed', 'stopped']),
  failure: Failure.nullable(),
  files: z.array(StoredFile),
  journal: BlobRef,
  /** Variables, each a pickle. `type` is its class, and `summary` is JSON for its preview. */
  outputs: z
    .array(BlobRef.extend({ name: z.string(), type: z.string(), summary: BlobRef.optional() }))
    .default([]),
  metrics: z.record(z.string(), z.number()).default({}),
  /** See `Handover`. */
  handover: BlobRef.nullable().default(null),
  /** The hashes of the largest bundled files that it read. */
  read: z.array(BlobRef.shape.sha256).max(1000).default([]),
  /** The code chose to end the run here. */
  exited: z.boolean().default(false),
  /** The positions that the prelude's and the step's cells had when the journal was written. */
  cells: z.array(z.int()).default([]),
  /** The run that did the work, where this one did not. */
  reusedFrom: RunId.nullable().default(null),
  /** In rank 0's result of a training: the rank that failed first, whose `failure` it holds. */
  failedRank: z.int().nullable().default(null)
});
export type ResultRecord = z.infer<typeof ResultRecord>;

/** How a round ended: one start of all of a training's ranks. */
export const RoundEnd = Written.extend({
  /** Another round follows one that is `lost` or `interrupted`. */
  cause: z.enum(['succeeded', 'failed', 'cancelled', 'lost', 'interrupted']),
  /** The position of the member that brought the end about. */
  member: z.int(),
  rank: z.int().nullable(),
  failure: Failure.nullable()
});
export type RoundEnd = z.infer<typeof RoundEnd>;

export const RunEvent = z.object({
  time: z.int(),
  warning: z.boolean(),
  reason: z.string(),
  message: z.string()
});
export type RunEvent = z.infer<typeof RunEvent>;

/** What the target knew when the attempt was over, kept because the target forgets. */
export const EndRecord = Written.extend({
  reason: z.string().nullable(),
  lastOutput: z.string(),
  events: z.array(RunEvent),
  /** Of a training. */
  replicas: z.array(Replica).default([])
});
export type EndRecord = z.infer<typeof EndRecord>;

/** Where an attempt that may overflow is to run. Null is home. */
export const PlacementRecord = Written.extend({ burst: Placement.nullable() });

/** What the process that follows a burst attempt saw last. */
export const EscortReport = Written.extend({
  host: z.string(),
  pid: z.int(),
  phase: z.enum(['waiting', 'running', 'suspended']),
  reason: z.string().nullable(),
  suspending: z.boolean().optional(),
  replicas: z.array(Replica).optional(),
  events: z.array(RunEvent),
  /** It cannot even tell the job to stop. */
  isCutOff: z.boolean()
});
export type EscortReport = z.infer<typeof EscortReport>;

/** All of a burst attempt is home. Its result and end are written once the target is tidied. */
export const ArrivalRecord = Written.extend({
  result: ResultRecord.loose().nullable(),
  end: EndRecord.omit({ version: true, time: true })
});
export type ArrivalRecord = z.infer<typeof ArrivalRecord>;

/** One GPU in a `UsageRecord`. Its lists have a value for each span. */
export const SampledGpu = GpuReading.extend({
  utilisation: Figures,
  memory: Figures,
  utilisationPeak: Figure,
  memoryPeak: Figure
});
export type SampledGpu = z.infer<typeof SampledGpu>;

/** All that one runner has sampled so far. Its next record supersedes it. */
export const UsageRecord = Written.extend({
  /** When the first span begins. */
  since: z.int(),
  /** The runner has stopped sampling. */
  isLast: z.boolean(),
  /** The length of each span in milliseconds. One follows the other, and the last ends at `time`. */
  spans: z.array(z.int().positive()),
  cpu: Figures,
  memory: Figures,
  cpuSeconds: Figure,
  cpuPeak: Figure,
  memoryPeak: Figure,
  /** Those of its cgroup. */
  cpuLimit: Figure,
  memoryLimit: Figure,
  gpus: z.array(SampledGpu),
  /** Why the last look at its GPUs told nothing: `absent`, `silent`, `failed` or `ambiguous`. */
  gpuFault: z.string().nullable()
});
export type UsageRecord = z.infer<typeof UsageRecord>;
