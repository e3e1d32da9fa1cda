import * as z from 'zod';
import { artifactOperations, OneFile } from './artifacts';
import { burstOperations } from './burst-operations';
import { cellsOperations } from './cells';
import { Check, ClaimRequest, ClusterChoice, Connection } from './connection';
import { Curves } from './curves';
import { exampleOperations } from './examples';
import { exportOperations } from './exports';
import { historyOperations } from './history';
import { JobDetail, JobKind, JobList, JobLog, JobLogQuery } from './jobs';
import { LogPage, RankChoice } from './journal';
import { managedOperations } from './managed';
import { Notebook } from './notebook';
import { Count, Draft, Nothing, operation, RequestId, Switch } from './operation';
import { Outline } from './outline';
import { pipelinesOperations } from './pipelines';
import { Preview } from './plan';
import { ProfileList, ReadProfiles } from './profiles';
import { readingsOperations } from './readings';
import { RunId } from './records';
import { resourcesEvents, resourcesOperations } from './resources';
import { runUsageOperations } from './run-usage';
import { BringOutcome, RunDetail, RunList, RunSummary, TargetChoice } from './runs';
import { scheduleOperations } from './schedules';
import { secretsOperations } from './secrets-operations';
import { serverOperations } from './servers';
import { servingOperations } from './serving';
import { sharingOperations } from './sharing';
import { signInOperations } from './sign-in';
import { stepIoOperations } from './step-io';
import { tensorboardOperations } from './tensorboards';
import { Preflight, TrainingChoices } from './training';
import { tuningOperations } from './tuning';
import { volumeOperations } from './volumes';

export const ROUTE_PREFIX = 'slipway/v1';

const OneRun = z.object({ id: RunId });
/** Without it, the question is about the connected namespace. */
const OnTarget = z.object({ target: TargetChoice.default('cluster') });
/** Without a step's name, the answer is about the whole run. */
const RunOrStep = OneRun.extend({ step: z.string().optional() });
const OneJob = z.object({ kind: JobKind, name: z.string().min(1) });

/** Every route that answers with JSON. The server's routes and the browser's client derive from it. */
export const operations = {
  connection: operation('GET', 'connection', Nothing, Connection),
  connect: operation('POST', 'connection', ClusterChoice, Connection),
  disconnect: operation('DELETE', 'connection', Nothing, Connection),
  /** Start following runs, and take up the cluster that was chosen earlier. */
  wake: operation('POST', 'wake', z.object({ store: z.boolean().default(false) }), Connection),
  mountables: operation(
    'GET',
    'mountables',
    OnTarget,
    z.object({ secrets: z.array(z.string()), claims: z.array(z.string()) })
  ),
  createClaim: operation('POST', 'store/claim', ClaimRequest, Connection),
  doctor: operation('POST', 'doctor', Nothing, z.array(Check)),
  plan: operation('POST', 'plan', Draft, Preview),
  /** The part of `plan` that looks at no other files, and so can follow typing. */
  outline: operation(
    'POST',
    'outline',
    Draft.pick({ path: true, notebook: true, split: true }),
    Outline
  ),
  /** All that a submit checks, and what it would create. */
  preflight: operation('POST', 'preflight', Draft, Preflight),
  trainingChoices: operation('GET', 'training', OnTarget, TrainingChoices),
  profiles: operation('GET', 'profiles', Draft.pick({ target: true }), ProfileList),
  /** What importing this text would give. */
  previewProfiles: operation(
    'POST',
    'profiles/preview',
    z.object({ text: z.string() }),
    ReadProfiles
  ),
  /** Into the user's settings, or with `share` into the team's ConfigMap. */
  importProfiles: operation(
    'POST',
    'profiles',
    z.object({ text: z.string(), share: z.boolean().default(false) }),
    ReadProfiles
  ),
  submit: operation(
    'POST',
    'runs',
    Draft.extend({
      requestId: RequestId,
      reuse: z.boolean().default(false),
      /** The name of an experiment in Pipelines, which is created if need be. */
      experiment: z.string().trim().optional()
    }),
    RunSummary
  ),
  runs: operation(
    'GET',
    'runs',
    z.object({ search: z.string().default(''), limit: Count.default(100) }),
    RunList
  ),
  run: operation('GET', 'runs/:id', RunOrStep, RunDetail),
  log: operation(
    'GET',
    'runs/:id/log',
    RunOrStep.extend({
      rank: RankChoice.default(0),
      offset: Count.default(0),
      cursor: z.string().optional()
    }),
    LogPage
  ),
  /** The numbers in the log, as charts. */
  curves: operation('GET', 'runs/:id/curves', RunOrStep.extend({ rank: Count.default(0) }), Curves),
  executedNotebook: operation(
    'GET',
    'runs/:id/notebook',
    OneRun.extend({ abridged: Switch }),
    Notebook
  ),
  saveNotebook: operation('POST', 'runs/:id/notebook', OneRun, z.object({ path: z.string() })),
  cancel: operation('POST', 'runs/:id/cancel', OneRun, RunSummary),
  /** Free a training's GPUs until `resume`, which goes on from its checkpoint folder. */
  suspend: operation('POST', 'runs/:id/suspend', OneRun, RunSummary),
  runAgain: operation(
    'POST',
    'runs/:id/again',
    OneRun.extend({
      requestId: RequestId,
      /** As the user typed them, laid over the run's own. */
      parameters: z.record(z.string(), z.string()).default({}),
      withoutDeploy: z.boolean().default(false)
    }),
    RunSummary
  ),
  /** Take up a paused run, or start one that takes over the finished steps of a stopped one. */
  resume: operation('POST', 'runs/:id/resume', OneRun.extend({ requestId: RequestId }), RunSummary),
  bringFiles: operation(
    'POST',
    'runs/:id/bring',
    OneRun.extend({
      /** All of the run's files, if absent. */
      names: z.array(z.string()).optional(),
      replace: z.array(z.string()).default([]),
      skip: z.array(z.string()).default([])
    }),
    BringOutcome
  ),
  deleteRun: operation('DELETE', 'runs/:id', OneRun, Nothing),

  jobs: operation('GET', 'jobs', Nothing, JobList),
  job: operation('GET', 'jobs/:kind/:name', OneJob, JobDetail),
  jobLog: operation('GET', 'jobs/:kind/:name/log', OneJob.extend(JobLogQuery.shape), JobLog),
  suspendJob: operation('POST', 'jobs/:kind/:name/suspend', OneJob, Nothing),
  resumeJob: operation('POST', 'jobs/:kind/:name/resume', OneJob, Nothing),
  /** Kubernetes has no cancel: the job is deleted, with its pods and their logs. */
  cancelJob: operation('DELETE', 'jobs/:kind/:name', OneJob, Nothing),

  ...artifactOperations,
  ...burstOperations,
  ...cellsOperations,
  ...stepIoOperations,
  ...pipelinesOperations,
  ...exportOperations,
  ...scheduleOperations,
  ...resourcesOperations,
  ...readingsOperations,
  ...runUsageOperations,
  ...historyOperations,
  ...secretsOperations,
  ...signInOperations,
  ...managedOperations,
  ...tuningOperations,
  ...servingOperations,
  ...tensorboardOperations,
  ...serverOperations,
  ...volumeOperations,
  ...sharingOperations,
  ...exampleOperations
};

/** The routes that answer with a stream. */
export const streams = {
  /** A file or an output. Without a step, the last step's of that name. */
  file: operation('GET', 'runs/:id/file', RunOrStep.extend({ name: z.string() }), z.never()),
  artifact: operation('GET', 'artifacts/:id/content', OneFile, z.never()),
  /** Server-sent events, each a `LiveEvent`. `listener` is a name for `followTopics`. */
  events: operation('GET', 'events', z.object({ listener: RequestId.optional() }), z.never())
};

export const LiveEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run'), run: RunSummary }),
  z.object({ type: z.literal('removed'), id: z.string() }),
  /** The list changed in some other way; ask for it again. */
  z.object({ type: z.literal('runs') }),
  z.object({ type: z.literal('connection'), connection: Connection }),
  z.object({ type: z.literal('heartbeat') }),
  ...resourcesEvents
]);
export type LiveEvent = z.infer<typeof LiveEvent>;
export const HEARTBEAT_MS = 15_000;

export type OperationName = keyof typeof operations;
export type Request<N extends OperationName> = z.input<(typeof operations)[N]['input']>;
export type Input<N extends OperationName> = z.output<(typeof operations)[N]['input']>;
export type Output<N extends OperationName> = z.output<(typeof operations)[N]['output']>;
