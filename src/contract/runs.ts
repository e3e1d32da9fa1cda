import * as z from 'zod';
import { Placement } from './burst';
import { Problem } from './errors';
import { Compute } from './notebook';
import { Parameter } from './plan';
import { Place, RunEvent } from './records';
import { Gang, Replica } from './training';

export const TargetName = z.enum(['local', 'cluster']);
export type TargetName = z.infer<typeof TargetName>;

/** A `TargetName`, or the name of a burst target for all steps. The run's records stay at home. */
export const TargetChoice = z.string().trim().min(1);

/** What orders a cluster run's steps. `auto` is Pipelines for several steps, where that can be used. */
export const EngineChoice = z.enum(['auto', 'pipelines', 'jobs']);
export type EngineChoice = z.infer<typeof EngineChoice>;

export const RunState = z.enum([
  'pending',
  'running',
  'paused',
  'succeeded',
  'failed',
  'cancelled'
]);
export type RunState = z.infer<typeof RunState>;

export const StepState = z.enum([
  /** For earlier steps. */
  'waiting',
  'pending',
  'running',
  /** Its training is suspended. */
  'paused',
  'succeeded',
  'reused',
  'failed',
  'cancelled',
  /** The run ended before its turn. */
  'skipped'
]);
export type StepState = z.infer<typeof StepState>;

export const StepSummary = z.object({
  name: z.string(),
  state: StepState,
  reason: z.string().nullable(),
  /** The burst target that it ran on, or is to run on. */
  burst: z.string().optional()
});
export type StepSummary = z.infer<typeof StepSummary>;

export const StepDetail = StepSummary.extend({
  /** Names of earlier steps. */
  after: z.array(z.string()),
  attempts: z.int(),
  reusedFrom: z.string().nullable(),
  metrics: z.record(z.string(), z.number()),
  started: z.int().nullable(),
  finished: z.int().nullable()
});
export type StepDetail = z.infer<typeof StepDetail>;

export const RunSummary = z.object({
  id: z.string(),
  name: z.string(),
  state: RunState,
  /** Why it waits or failed, in one sentence. */
  reason: z.string().nullable(),
  place: Place,
  /** The notebook's absolute path when it was submitted. */
  source: z.string(),
  parameters: z.record(z.string(), z.string()),
  created: z.int(),
  started: z.int().nullable(),
  finished: z.int().nullable(),
  /** In the notebook's order. */
  steps: z.array(StepSummary),
  /** Set while one of its steps is a training that has begun and is not suspended. */
  suspendable: z.boolean().optional(),
  /** Its id in Kubeflow Pipelines, if it runs there. */
  pipelineRun: z.string().optional(),
  /** The schedule that started it. */
  schedule: z.string().optional(),
  /** The Katib experiment of which it is a trial. */
  tuning: z.string().optional()
});
export type RunSummary = z.infer<typeof RunSummary>;

export const Artifact = z.object({
  id: z.string(),
  name: z.string(),
  step: z.string(),
  /** The class of a variable that was kept as an output. Null for a file. */
  type: z.string().nullable(),
  uri: z.string(),
  size: z.int(),
  sha256: z.string()
});
export type Artifact = z.infer<typeof Artifact>;

/** Enough to find a cell again in a notebook that was edited since. */
export const CellPlace = z.object({
  index: z.int(),
  id: z.string(),
  source: z.string(),
  line: z.int().nullable()
});
export type CellPlace = z.infer<typeof CellPlace>;

export const OutsideFile = z.object({
  /** As `include` takes it. */
  name: z.string(),
  /** Such a file is chosen by itself, never with the others. */
  isCredential: z.boolean()
});
export type OutsideFile = z.infer<typeof OutsideFile>;

export const RunDetail = RunSummary.extend({
  steps: z.array(StepDetail),
  /** The step that the compute, host, Python, failure, events and YAML are those of. */
  step: z.string(),
  /** The notebook's path under the server's root, or null if it lies elsewhere. */
  path: z.string().nullable(),
  /** It ran selected cells, and its variables can be brought into a kernel. */
  fromKernel: z.boolean().optional(),
  /** Of the parameters, as JSON text. */
  defaults: z.record(z.string(), z.string()),
  /** The parameters that a run of the same code can be given. */
  declared: z.array(Parameter),
  compute: Compute,
  training: Gang.nullable(),
  /** Set where that step was sent to a burst target. */
  placement: Placement.pick({ target: true, server: true, namespace: true, why: true }).optional(),
  /** Empty for a step that is not training. */
  replicas: z.array(Replica),
  /** In milliseconds, over all its attempts and without suspensions. Null where it is unknown. */
  runningTime: z.int().nullable(),
  host: z.string().nullable(),
  python: z.string().nullable(),
  store: z.string(),
  warnings: z.array(z.string()),
  /** Files and folders that it opened, or tried to, beyond those that it was sent. */
  outsideFiles: z.array(OutsideFile).optional(),
  failedAt: CellPlace.nullable(),
  traceback: z.string(),
  artifacts: z.array(Artifact),
  events: z.array(RunEvent),
  yaml: z.string()
});
export type RunDetail = z.infer<typeof RunDetail>;

export const RunList = z.object({
  /** Newest first. */
  runs: z.array(RunSummary),
  more: z.boolean(),
  /** Targets whose runs may be missing or out of date. */
  problems: z.array(Problem.extend({ target: TargetName }))
});
export type RunList = z.infer<typeof RunList>;

export const BringOutcome = z.object({
  /** Where they go, under the server's root. */
  folder: z.string(),
  brought: z.array(z.string()),
  identical: z.array(z.string()),
  /** Files that differ from the run's. While there are any, nothing is written. */
  conflicts: z.array(z.string()),
  refused: z.array(z.object({ name: z.string(), reason: z.string() }))
});
export type BringOutcome = z.infer<typeof BringOutcome>;
