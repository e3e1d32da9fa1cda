import * as z from 'zod';
import { Problem } from './errors';
import { Count, Nothing, operation } from './operation';
import { RunId } from './records';
import { StepState, TargetName } from './runs';
import { Figure, Figures, Flag, Missing, Reading, Window } from './usage';

/** In cores and bytes. */
const Amounts = z.object({ cpu: Figure, memory: Figure });

/** One pod of a step's latest attempt; locally, the processes that stand for it. */
export const ReplicaUsage = z.object({
  /** Such as `worker-1`. Empty for a step that does not train. */
  name: z.string(),
  /** `stale` is one that should be sending samples, and has fallen silent. */
  state: z.enum(['live', 'stale', 'ended', 'unsampled']),
  latest: Reading.nullable(),
  /** CPU and memory are null where it asked for none, and on this machine. */
  requests: Amounts.extend({ gpus: z.int() }),
  limits: Amounts,
  /** `gpu` is the mean utilisation of its GPUs. */
  means: Amounts.extend({ gpu: Figure }),
  /** `gpu` and `gpuMemory` are those of its busiest and its fullest GPU. */
  peaks: Amounts.extend({ gpu: Figure, gpuMemory: Figure }),
  cpuSeconds: Figure,
  /** Why its GPUs tell nothing. */
  gpusMissing: Missing.nullable(),
  /** Only a live one has any. */
  flags: z.array(Flag)
});
export type ReplicaUsage = z.infer<typeof ReplicaUsage>;

/** A step asked for far more than it used. The amounts are each pod's, in cores, bytes or GPUs. */
export const Hint = z.object({
  resource: z.enum(['cpu', 'memory', 'gpus']),
  asked: z.number(),
  used: z.number(),
  /** What to ask for instead, as a Kubernetes quantity. */
  suggested: z.string()
});
export type Hint = z.infer<typeof Hint>;

/** Over all attempts, without waits and suspensions. */
export const Bill = z.object({
  /** Null where it is not known for how long a GPU was held. */
  gpuHours: Figure,
  /** Null where there is no price, or the time is not known. */
  cost: Figure
});
export type Bill = z.infer<typeof Bill>;

const Running = z.object({
  name: z.string(),
  state: StepState,
  burst: z.string().optional(),
  /** Empty for a step that has not begun, or was reused. */
  replicas: z.array(ReplicaUsage)
});

export const StepUsage = Running.extend({ ...Bill.shape, hints: z.array(Hint) });
export type StepUsage = z.infer<typeof StepUsage>;

/** One replica over all attempts: the mean of each interval. Null is a gap. */
export const UsageSeries = z.object({
  step: z.string(),
  /** Its position among the step's replicas. */
  replica: z.int(),
  window: Window,
  cpu: Figures,
  memory: Figures,
  /** In the order in which its pods had them. */
  gpus: z.array(
    z.object({ name: z.string(), memoryTotal: Figure, utilisation: Figures, memory: Figures })
  )
});
export type UsageSeries = z.infer<typeof UsageSeries>;

export const RunUsage = Bill.extend({
  /** Steps with pods that the cost leaves out. */
  unpriced: z.array(z.string()),
  steps: z.array(StepUsage),
  /** Null where that replica was never sampled. */
  series: UsageSeries.nullable()
});
export type RunUsage = z.infer<typeof RunUsage>;

export const ActiveRun = z.object({
  id: z.string(),
  name: z.string(),
  /** Those that are under way. Only a running one has replicas. */
  steps: z.array(Running),
  /** Why its samples cannot be read. */
  problem: Problem.nullable()
});
export type ActiveRun = z.infer<typeof ActiveRun>;

export const ActiveUsage = z.object({
  /** Newest first. */
  runs: z.array(ActiveRun),
  /** Targets whose runs may be missing or out of date. */
  problems: z.array(Problem.extend({ target: TargetName }))
});
export type ActiveUsage = z.infer<typeof ActiveUsage>;

export const runUsageOperations = {
  /** `step` and `replica` choose whose series it gives. */
  runUsage: operation(
    'GET',
    'runs/:id/usage',
    z.object({ id: RunId, step: z.string().optional(), replica: Count.default(0) }),
    RunUsage
  ),
  activeUsage: operation('GET', 'usage/runs', Nothing, ActiveUsage)
};
