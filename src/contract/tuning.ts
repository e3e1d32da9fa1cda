import * as z from 'zod';
import { JobLog, JobLogQuery } from './jobs';
import { Managed, managedList, Named } from './managed';
import { Draft, Nothing, operation, RequestId } from './operation';
import { BlobRef } from './plan';

export const Algorithm = z.enum([
  'random',
  'grid',
  'tpe',
  'multivariate-tpe',
  'bayesianoptimization',
  'cmaes',
  'sobol'
]);
export type Algorithm = z.infer<typeof Algorithm>;

const typed = (initial = '') => z.string().default(initial);

/** What one parameter is searched over, as it was typed. */
export const Span = z.object({
  kind: z.enum(['range', 'log', 'list']),
  min: typed(),
  max: typed(),
  step: typed(),
  /** With commas between them. */
  values: typed()
});
export type Span = z.infer<typeof Span>;

/** The Tune form's fields, as they were typed. */
export const Sweep = z.object({
  name: z.string(),
  /** The last step that a trial runs. Empty for all of them. */
  step: typed(),
  /** By a parameter's name. */
  spans: z.record(z.string(), Span),
  metric: z.string(),
  goal: z.enum(['maximize', 'minimize']),
  /** A value that ends the search. */
  target: typed(),
  /** Which of a trial's values stands for it. */
  counts: z.enum(['best', 'last']).default('best'),
  algorithm: Algorithm.default('random'),
  trials: typed('12'),
  parallel: typed('3'),
  failures: typed('3'),
  stopsEarly: z.boolean().default(false),
  /** How many trials must have succeeded before one is stopped. */
  afterTrials: typed('3'),
  /** How many values a trial has printed when it is judged. */
  afterValues: typed('4')
});
export type Sweep = z.infer<typeof Sweep>;

/** Kept in an annotation of the experiments that Slipway makes. */
export const TuningFacts = z.object({
  version: z.literal(1),
  /** That of its mark in the store. */
  id: z.string(),
  /** The notebook's absolute path. */
  source: z.string(),
  template: BlobRef
});
export type TuningFacts = z.infer<typeof TuningFacts>;

export const TuningPreview = z.object({
  /** Fewer than were asked for where the grid or the quota has no more. */
  trials: z.int(),
  parallel: z.int(),
  notes: z.array(z.string()),
  refusal: z.string().nullable(),
  yaml: z.string()
});
export type TuningPreview = z.infer<typeof TuningPreview>;

/** A number, or text such as the cells that an architecture search has found. */
const Reading = z.union([z.number(), z.string()]);
/** JSON texts, by a parameter's name. */
const Values = z.record(z.string(), z.string());

export const Trial = z.object({
  name: z.string(),
  state: z.enum(['pending', 'running', 'succeeded', 'failed', 'stopped', 'killed', 'unmeasured']),
  reason: z.string().nullable(),
  values: Values,
  objective: Reading.nullable(),
  /** The experiment's further metrics. */
  metrics: z.record(z.string(), Reading),
  /** Of an architecture search that chooses layer by layer. */
  layers: z.array(z.string()),
  /** Those that are still there. */
  pods: z.array(z.string()),
  /** Whether Slipway has started it as a run, whose id is its name. */
  isRun: z.boolean(),
  created: z.int(),
  finished: z.int().nullable()
});
export type Trial = z.infer<typeof Trial>;

export const Tuning = Managed.extend({
  metric: z.string(),
  goal: z.string(),
  algorithm: z.string(),
  isArchitectureSearch: z.boolean(),
  /** The notebook's absolute path, where Slipway made it. */
  source: z.string().nullable(),
  ended: z.int(),
  failed: z.int(),
  most: z.int().nullable(),
  best: z.object({ trial: z.string(), objective: Reading.nullable(), values: Values }).nullable()
});
export type Tuning = z.infer<typeof Tuning>;

export const Dimension = z.object({
  name: z.string(),
  /** In place of `values`. */
  range: z
    .object({ min: z.string(), max: z.string(), step: z.string().nullable(), isLog: z.boolean() })
    .nullable(),
  /** JSON texts. */
  values: z.array(z.string())
});
export type Dimension = z.infer<typeof Dimension>;

const Settings = z.record(z.string(), z.string());

export const TuningDetail = Tuning.extend({
  /** The notebook, if it is still under the server's root. */
  path: z.string().nullable(),
  dimensions: z.array(Dimension),
  target: z.number().nullable(),
  /** `min`, `max` or `latest`. */
  strategy: z.string(),
  parallel: z.int().nullable(),
  mostFailed: z.int().nullable(),
  settings: Settings,
  earlyStopping: z.object({ algorithm: z.string(), settings: Settings }).nullable(),
  jobKind: z.string().nullable(),
  collector: z.string(),
  architecture: z
    .object({
      layers: z.int().nullable(),
      inputs: z.array(z.number()),
      outputs: z.array(z.number()),
      operations: z.array(z.object({ type: z.string(), dimensions: z.array(Dimension) }))
    })
    .nullable(),
  /** Oldest first. */
  trials: z.array(Trial),
  /** Why they cannot be read, or are stale. */
  trialsProblem: z.string().nullable()
});
export type TuningDetail = z.infer<typeof TuningDetail>;

const SweepRequest = Draft.pick({
  path: true,
  notebook: true,
  parameters: true,
  split: true,
  train: true
}).extend({ sweep: Sweep });

export const tuningOperations = {
  tunings: operation('GET', 'tunings', Nothing, managedList(Tuning)),
  previewTuning: operation('POST', 'tunings/preview', SweepRequest, TuningPreview),
  createTuning: operation('POST', 'tunings', SweepRequest.extend({ requestId: RequestId }), Named),
  tuning: operation('GET', 'tunings/:name', Named, TuningDetail),
  deleteTuning: operation('DELETE', 'tunings/:name', Named, Nothing),
  trialLog: operation(
    'GET',
    'tunings/:name/trials/:trial/log',
    Named.extend({ trial: z.string(), ...JobLogQuery.shape }),
    JobLog
  )
};
