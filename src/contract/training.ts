import * as z from 'zod';

export const Framework = z.enum(['pytorch', 'tensorflow']);
export type Framework = z.infer<typeof Framework>;

export const WorkloadKind = z.enum(['pytorchjob', 'tfjob', 'trainjob', 'job']);
export type WorkloadKind = z.infer<typeof WorkloadKind>;

export const MOST_NODES = 1000;
export const MOST_PROCESSES = 64;
export const MOST_RESTARTS = 20;

/** What makes a step distributed training. A null field is left to Slipway. */
export const Training = z.object({
  framework: Framework.nullable().default(null),
  kind: WorkloadKind.nullable().default(null),
  /** TensorFlow's chief is one of them; its parameter servers and evaluator are not. */
  nodes: z.int().min(1).max(MOST_NODES).default(1),
  /** On each node. */
  processes: z.int().min(1).max(MOST_PROCESSES).nullable().default(null),
  /** Whether TensorFlow's first node is a chief rather than worker 0. Parameter servers imply it. */
  chief: z.boolean().default(false),
  parameterServers: z.int().min(0).max(MOST_NODES).default(0),
  evaluator: z.boolean().default(false),
  /** For a TrainJob: a ClusterTrainingRuntime, or a TrainingRuntime of the namespace. */
  runtime: z.string().trim().default(''),
  /** How often all ranks may start again after a pod or a process is lost. */
  restarts: z.int().min(0).max(MOST_RESTARTS).default(2),
  /** In seconds, for the job with all its restarts. */
  deadline: z.int().positive().nullable().default(null),
  /** A folder, relative to the notebook, that is put back after a restart, a retry or a resume. */
  checkpoints: z.string().trim().default('checkpoints')
});
export type Training = z.infer<typeof Training>;

/** Training as it is planned. `kind` stays null on the local target. */
export const Gang = Training.extend({
  framework: Framework,
  processes: z.int(),
  /** The code starts its own ranks, so each node has one process for the cells. */
  spawns: z.boolean().default(false)
});
export type Gang = z.infer<typeof Gang>;

/** One pod of a job; locally, the processes that stand for it. */
export const Replica = z.object({
  /** Such as `master-0` or `ps-1`. */
  name: z.string(),
  /** Empty in a job that Slipway did not submit. */
  ranks: z.array(z.int()),
  state: z.enum(['pending', 'running', 'succeeded', 'failed', 'stopped']),
  restarts: z.int(),
  pod: z.string().nullable(),
  /** The machine that it runs on. */
  node: z.string().nullable(),
  reason: z.string().nullable()
});
export type Replica = z.infer<typeof Replica>;

/** Whether a whole job can start. */
export const Room = z.object({
  verdict: z.enum(['fits', 'busy', 'never']),
  /** Why it does not fit, with the fix. */
  message: z.string().nullable(),
  /** The largest size that fits now, where this one does not. GPUs are per node. */
  largest: z.object({ nodes: z.int(), gpus: z.int() }).nullable(),
  /** What this account cannot look at, and so was not checked. */
  unchecked: z.array(z.string())
});
export type Room = z.infer<typeof Room>;

/** Ends a refusal that `wait` would avoid. */
export const ADVICE_TO_WAIT = 'Run it later, or have it wait for room with --wait.';

/** What a submit would create, found without creating anything. */
export const Preflight = z.object({
  steps: z.array(
    z.object({
      name: z.string(),
      training: Gang.nullable(),
      /** Null on the local target, and where the step is refused for another cause. */
      room: Room.nullable(),
      /** Of all its pods together. Null where its profile has no price. */
      hourlyCost: z.number().nullable()
    })
  ),
  /** Why a submit would be refused. */
  refusal: z.string().nullable(),
  /** An image to choose where there is none, or where the kernel lacks the framework. */
  proposal: z.string().optional(),
  warnings: z.array(z.string()),
  /** Empty on the local target. */
  yaml: z.string()
});
export type Preflight = z.infer<typeof Preflight>;

/** What the connected namespace offers. A null list is one that this account cannot read. */
export const TrainingChoices = z.object({
  kinds: z.array(WorkloadKind),
  runtimes: z.array(z.object({ name: z.string(), framework: z.string().nullable() })),
  podDefaults: z.array(z.object({ name: z.string(), description: z.string() })).nullable(),
  queues: z.array(z.string()).nullable(),
  pullSecrets: z.array(z.string()).nullable()
});
export type TrainingChoices = z.infer<typeof TrainingChoices>;
