import * as z from 'zod';
import { Problem } from './errors';
import { Count } from './operation';
import { RunEvent } from './records';
import { RunState } from './runs';
import { Replica, WorkloadKind } from './training';

export const JobKind = z.enum([...WorkloadKind.options, 'mpijob']);
export type JobKind = z.infer<typeof JobKind>;

/** A training job in the namespace that is not one of this store's runs. */
export const JobSummary = z.object({
  kind: JobKind,
  /** As Kubernetes spells it, such as `PyTorchJob`. */
  title: z.string(),
  name: z.string(),
  /** `paused` is suspended. */
  state: RunState,
  reason: z.string().nullable(),
  /** Held by Kueue, which then decides when it is suspended. */
  queue: z.string().nullable(),
  pods: z.int(),
  gpus: z.number(),
  created: z.int(),
  finished: z.int().nullable()
});
export type JobSummary = z.infer<typeof JobSummary>;

export const JobList = z.object({
  /** Newest first. */
  jobs: z.array(JobSummary),
  /** Kinds whose jobs may be missing. */
  problems: z.array(Problem)
});
export type JobList = z.infer<typeof JobList>;

export const JobDetail = JobSummary.extend({
  replicas: z.array(Replica),
  events: z.array(RunEvent),
  yaml: z.string()
});
export type JobDetail = z.infer<typeof JobDetail>;

export const JobLogQuery = z.object({
  replica: z.string().optional(),
  /** Only the lines of so many seconds past. */
  seconds: Count.min(1).optional()
});

/** The end of each pod's log, merged by time. */
export const JobLog = z.object({
  lines: z.array(z.object({ replica: z.string(), time: z.int(), text: z.string() })),
  /** Earlier lines were left out. */
  cut: z.boolean()
});
export type JobLog = z.infer<typeof JobLog>;
