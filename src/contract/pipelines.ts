import * as z from 'zod';
import { Problem } from './errors';
import { Count, Nothing, operation, RequestId, Switch } from './operation';
import { RunState, StepState } from './runs';

/** Why Kubeflow Pipelines is there, or is named, but cannot be used. */
export const PipelinesFault = z.enum([
  'no-token',
  'wrong-audience',
  'expired',
  /** The token or cookie was refused for another reason. */
  'rejected',
  /** A redirect or a sign-in page answered. */
  'login',
  'wrong-namespace',
  'too-old',
  'unreachable',
  'certificate',
  /** The address, the CA file or the credential is not well formed, or leads to something else. */
  'settings'
]);
export type PipelinesFault = z.infer<typeof PipelinesFault>;

export const PipelinesConnection = z.object({
  /** `none`: no Pipelines was found, and none is named. */
  state: z.enum(['none', 'ready', 'problem']),
  namespace: z.string(),
  endpoint: z.string().nullable(),
  /** Such as `2.17.0`. Null where the server does not say. */
  version: z.string().nullable(),
  multiUser: z.boolean().nullable(),
  /** What is sent, never its value. `projected` is a token file; `account` is the pod's own token. */
  credential: z.enum(['none', 'projected', 'account', 'bearer', 'cookie']),
  /** The gateway keeps a bearer token or cookie for this endpoint, which can be forgotten. */
  hasSavedCredential: z.boolean(),
  problem: Problem.extend({ fault: PipelinesFault }).nullable(),
  /** The problem is one that the PodDefault mends. */
  needsPodDefault: z.boolean()
});
export type PipelinesConnection = z.infer<typeof PipelinesConnection>;

export const PipelinesCredential = z.object({
  kind: z.enum(['bearer', 'cookie']),
  value: z.string().trim().min(1).max(16_000)
});
export type PipelinesCredential = z.infer<typeof PipelinesCredential>;

/** The PodDefault that gives a notebook server its token. */
export const TokenPodDefault = z.object({
  name: z.string(),
  yaml: z.string(),
  /** `absent` can be created; `forbidden` needs an admin; `unsupported`: the cluster has no PodDefaults. */
  state: z.enum(['exists', 'absent', 'forbidden', 'unsupported']),
  /** What the user does next, since a running pod cannot be given a token. */
  next: z.string()
});
export type TokenPodDefault = z.infer<typeof TokenPodDefault>;

export const Experiment = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  created: z.int(),
  lastRun: z.int().nullable()
});
export type Experiment = z.infer<typeof Experiment>;

export const PublishedPipeline = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  created: z.int()
});
export type PublishedPipeline = z.infer<typeof PublishedPipeline>;

export const PipelineParameter = z.object({
  name: z.string(),
  type: z.enum(['STRING', 'NUMBER_INTEGER', 'NUMBER_DOUBLE', 'BOOLEAN', 'LIST', 'STRUCT']),
  description: z.string(),
  /** The default, or in a run the value, as a user would type it: a string bare, all else as JSON. */
  value: z.string().nullable(),
  required: z.boolean()
});
export type PipelineParameter = z.infer<typeof PipelineParameter>;

export const PipelineVersion = PublishedPipeline.extend({
  pipeline: z.string(),
  parameters: z.array(PipelineParameter)
});
export type PipelineVersion = z.infer<typeof PipelineVersion>;

const Metrics = z.record(z.string(), z.number());

/** A run as Pipelines knows it, whoever started it. */
export const PipelineRun = z.object({
  id: z.string(),
  name: z.string(),
  state: RunState,
  reason: z.string().nullable(),
  archived: z.boolean(),
  experiment: z.string().nullable(),
  recurringRun: z.string().nullable(),
  /** Slipway's id of the same run, if it is in this store. */
  run: z.string().nullable(),
  created: z.int(),
  finished: z.int().nullable(),
  /** In milliseconds; so far, if it has not ended. Null where it is unknown. */
  duration: z.int().nullable(),
  /** Null where ML Metadata cannot be read. A name that several steps use is `step/name`. */
  metrics: Metrics.nullable()
});
export type PipelineRun = z.infer<typeof PipelineRun>;

const PipelineArtifact = z.object({
  id: z.string(),
  /** The name of the step's input or output. */
  name: z.string(),
  /** Such as `system.Model`. */
  type: z.string(),
  uri: z.string(),
  metadata: z.record(z.string(), z.unknown())
});

const Ports = z.object({
  parameters: z.record(z.string(), z.string()),
  artifacts: z.array(PipelineArtifact)
});

export const PipelineStep = z.object({
  /** Unique in the run: the task's key, as `loop/2/task` inside a loop or a nested pipeline. */
  id: z.string(),
  name: z.string(),
  /** `reused` is a hit in Pipelines' cache. Null where it is unknown. */
  state: StepState.nullable(),
  /** Ids of earlier steps. */
  after: z.array(z.string()),
  started: z.int().nullable(),
  finished: z.int().nullable(),
  pod: z.string().nullable(),
  /** These three are null where ML Metadata cannot be read. */
  inputs: Ports.nullable(),
  outputs: Ports.nullable(),
  metrics: Metrics.nullable()
});
export type PipelineStep = z.infer<typeof PipelineStep>;

export const PipelineRunDetail = PipelineRun.extend({
  description: z.string(),
  experimentName: z.string().nullable(),
  /** The published version that it runs, if it runs one. */
  version: z.object({ pipeline: z.string(), id: z.string() }).nullable(),
  parameters: z.array(PipelineParameter),
  /** Each after those that it waits for. */
  steps: z.array(PipelineStep),
  /** Why metrics, inputs and outputs are unknown. */
  metadataProblem: Problem.nullable()
});
export type PipelineRunDetail = z.infer<typeof PipelineRunDetail>;

export const PipelineStepLog = z.object({
  text: z.string(),
  /** `none`: the step has printed nothing yet, or runs no container. */
  from: z.enum(['pod', 'store', 'none']),
  /** Earlier lines were left out. */
  cut: z.boolean()
});
export type PipelineStepLog = z.infer<typeof PipelineStepLog>;

/** Newest first. `next` is the `cursor` of the following page, under the same filters. */
function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next: z.string().nullable(), total: z.int() });
}
export interface IPage<Item> {
  items: Item[];
  next: string | null;
  total: number;
}

const Id = z.string().regex(/^[A-Za-z0-9][\w-]{0,127}$/, 'not an id of Kubeflow Pipelines');
const One = z.object({ id: Id });
const Paging = z.object({
  search: z.string().trim().default(''),
  limit: Count.min(1).max(200).default(20),
  cursor: z.string().optional()
});
const Start = z.object({
  requestId: RequestId,
  name: z.string().trim().max(200).optional(),
  /** The name of an experiment, which is created if need be. */
  experiment: z.string().trim().optional(),
  /** As the user typed them. */
  parameters: z.record(z.string(), z.string()).default({})
});

export const pipelinesOperations = {
  pipelinesConnection: operation('GET', 'pipelines/connection', Nothing, PipelinesConnection),
  /** It is kept only if the server accepts it. */
  setPipelinesCredential: operation(
    'POST',
    'pipelines/credential',
    PipelinesCredential,
    PipelinesConnection
  ),
  forgetPipelinesCredential: operation(
    'DELETE',
    'pipelines/credential',
    Nothing,
    PipelinesConnection
  ),
  tokenPodDefault: operation('GET', 'pipelines/pod-default', Nothing, TokenPodDefault),
  createTokenPodDefault: operation('POST', 'pipelines/pod-default', Nothing, TokenPodDefault),

  experiments: operation('GET', 'pipelines/experiments', Paging, pageOf(Experiment)),
  createExperiment: operation(
    'POST',
    'pipelines/experiments',
    z.object({ name: z.string().trim().min(1), description: z.string().default('') }),
    Experiment
  ),
  publishedPipelines: operation(
    'GET',
    'pipelines/published',
    /** `shared` lists those that belong to no namespace, which only a multi-user install has. */
    Paging.extend({ shared: Switch }),
    pageOf(PublishedPipeline)
  ),
  pipelineVersions: operation(
    'GET',
    'pipelines/published/:id/versions',
    Paging.extend(One.shape),
    pageOf(PipelineVersion)
  ),
  startPipelineVersion: operation(
    'POST',
    'pipelines/published/:id/versions/:version/runs',
    Start.extend({ id: Id, version: Id }),
    PipelineRun
  ),

  pipelineRuns: operation(
    'GET',
    'pipelines/runs',
    Paging.extend({ experiment: Id.optional(), recurringRun: Id.optional(), archived: Switch }),
    pageOf(PipelineRun).extend({ metadataProblem: Problem.nullable() })
  ),
  pipelineRun: operation('GET', 'pipelines/runs/:id', One, PipelineRunDetail),
  pipelineStepLog: operation(
    'GET',
    'pipelines/runs/:id/log',
    One.extend({ step: z.string().min(1) }),
    PipelineStepLog
  ),
  terminatePipelineRun: operation('POST', 'pipelines/runs/:id/terminate', One, PipelineRun),
  /** Pipelines runs the failed steps again, in the same run. */
  retryPipelineRun: operation('POST', 'pipelines/runs/:id/retry', One, PipelineRun),
  /** A new run, by default in the same experiment, with `parameters` laid over the run's own. */
  runPipelineAgain: operation(
    'POST',
    'pipelines/runs/:id/again',
    Start.extend(One.shape),
    PipelineRun
  ),
  archivePipelineRun: operation('POST', 'pipelines/runs/:id/archive', One, PipelineRun),
  unarchivePipelineRun: operation('POST', 'pipelines/runs/:id/unarchive', One, PipelineRun)
};

/** The experiment of a run that names none. */
export const DEFAULT_EXPERIMENT = 'Slipway';
