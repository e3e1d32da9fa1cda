import * as z from 'zod';
import { Problem } from './errors';
import { Count, Draft, Nothing, operation, RequestId } from './operation';
import { BlobRef } from './plan';
import { RunState } from './runs';

/** Five fields of cron, read on the clocks of an IANA time zone. */
export const Timing = z.object({ cron: z.string().trim(), zone: z.string().trim() });
export type Timing = z.infer<typeof Timing>;

/** Recurring runs of Kubeflow Pipelines, or a CronJob. */
export const ScheduleEngine = z.enum(['pipelines', 'jobs']);
export type ScheduleEngine = z.infer<typeof ScheduleEngine>;

/** What one change of the zone's clocks does to a schedule. */
export const ClockChange = z.object({
  time: z.int(),
  /** By which the clocks go forward; negative where they go back. */
  minutes: z.int(),
  /**
   * `drifts`: from then on it runs at other times by the clock than those chosen, until it
   * `returns` to them. `skips`, `repeats`: a chosen time does not come that day, or comes twice.
   */
  effect: z.enum(['none', 'drifts', 'returns', 'skips', 'repeats']),
  /** The first run that is affected. For `skips`, the first one that follows. */
  run: z.int().nullable(),
  /** The chosen time of day that is meant, as HH:MM. */
  chosen: z.string().nullable()
});
export type ClockChange = z.infer<typeof ClockChange>;

export const Forecast = z.object({
  /** When it will really start runs. */
  next: z.array(z.int()),
  /** Those of the coming year. */
  clockChanges: z.array(ClockChange),
  /** The minutes by which it now runs later on the clock than was chosen. */
  drift: z.int(),
  /** As the engine is given them. Pipelines has one recurring run for each. */
  expressions: z.array(z.string())
});
export type Forecast = z.infer<typeof Forecast>;

export const LiveInput = z.object({
  kind: z.enum(['image', 'volume', 'secret', 'url', 'path']),
  name: z.string()
});
export type LiveInput = z.infer<typeof LiveInput>;

export const ScheduleInputs = z.object({
  /** Copied when the schedule is made or updated. */
  frozen: z.object({
    steps: z.int(),
    cells: z.int(),
    /** `names` has the largest. */
    files: z.object({ count: z.int(), bytes: z.int(), names: z.array(z.string()) }),
    /** Of all parameters, as they would be typed. A long one is cut short. */
    values: z.record(z.string(), z.string()),
    /** Those that are named by digest. */
    images: z.array(z.string())
  }),
  /** Read anew by each run. */
  live: z.array(LiveInput)
});
export type ScheduleInputs = z.infer<typeof ScheduleInputs>;

const Recipe = Draft.pick({ parameters: true, split: true, arguments: true, train: true });

/** What a schedule keeps with its recurring runs or its CronJob, so that nothing local is needed. */
export const ScheduleFacts = Timing.extend({
  version: z.literal(1),
  /** The notebook's absolute path. */
  source: z.string(),
  recipe: Recipe,
  /** The zone's minutes east of UTC when the cron was converted for Pipelines. */
  offset: z.int(),
  template: BlobRef,
  /** Of the notebook's code and settings. */
  fingerprint: z.string(),
  inputs: ScheduleInputs,
  notes: z.array(z.string()),
  created: z.int(),
  /** When its code was taken from the notebook. */
  updated: z.int(),
  /** The ids of recurring runs that it has replaced, under which its earlier runs are filed. */
  replaced: z.array(z.string()).default([])
});
export type ScheduleFacts = z.infer<typeof ScheduleFacts>;

/** One run that a schedule started. */
export const ScheduledRun = z.object({
  /** Null while the store has no record of it. */
  id: z.string().nullable(),
  pipelineRun: z.string().nullable(),
  state: RunState,
  reason: z.string().nullable(),
  created: z.int(),
  finished: z.int().nullable()
});
export type ScheduledRun = z.infer<typeof ScheduledRun>;

export const Schedule = Forecast.extend({
  id: z.string(),
  name: z.string(),
  engine: ScheduleEngine,
  enabled: z.boolean(),
  created: z.int(),
  lastRun: ScheduledRun.nullable(),
  /** What is amiss with it, with the fix. */
  problem: z.string().nullable(),
  /** Null for a recurring run that Slipway did not make. */
  own: ScheduleFacts.pick({ cron: true, zone: true, source: true, inputs: true, notes: true })
    .extend({
      updated: z.int(),
      /** The notebook's path under the server's root, or null if it is not there. */
      path: z.string().nullable(),
      /** Whether the notebook was saved with other code or settings since. */
      isOutdated: z.boolean()
    })
    .nullable()
});
export type Schedule = z.infer<typeof Schedule>;

export const ScheduleList = z.object({
  /** Newest first. */
  schedules: z.array(Schedule),
  hasMore: z.boolean(),
  /** Engines whose schedules are missing from the list. */
  problems: z.array(Problem.extend({ engine: ScheduleEngine }))
});
export type ScheduleList = z.infer<typeof ScheduleList>;

export const SchedulePreview = z.object({
  /** Null where none can run it. */
  engine: ScheduleEngine.nullable(),
  /** All that could. */
  engines: z.array(ScheduleEngine),
  /** Null where the timing is refused. */
  forecast: Forecast.nullable(),
  timingRefusal: z.string().nullable(),
  inputs: ScheduleInputs,
  notes: z.array(z.string()),
  /** Why it cannot be scheduled at any time. */
  refusal: z.string().nullable()
});
export type SchedulePreview = z.infer<typeof SchedulePreview>;

export const ScheduleFailure = ScheduledRun.extend({ schedule: z.string(), name: z.string() });
export type ScheduleFailure = z.infer<typeof ScheduleFailure>;

const NewSchedule = Draft.omit({ target: true, wait: true }).extend(Timing.shape);
const OneSchedule = z.object({
  id: z.string().regex(/^[a-z0-9][a-z0-9-]{0,62}$/, 'not the id of a schedule')
});
const Failures = z.object({ failures: z.array(ScheduleFailure) });

export const scheduleOperations = {
  /** All that creating it would check. It stores nothing. */
  previewSchedule: operation('POST', 'schedules/preview', NewSchedule, SchedulePreview),
  createSchedule: operation(
    'POST',
    'schedules',
    NewSchedule.extend({ requestId: RequestId, experiment: z.string().trim().optional() }),
    Schedule
  ),
  schedules: operation(
    'GET',
    'schedules',
    z.object({ offset: Count.default(0), limit: Count.min(1).default(20) }),
    ScheduleList
  ),
  /** The runs of this store's schedules that failed after a time, newest first. */
  scheduleFailures: operation(
    'GET',
    'schedules/failures',
    z.object({ since: Count.default(0) }),
    Failures
  ),
  /** Records and follows the runs that have begun, and gives each failure once. */
  reviewSchedules: operation(
    'POST',
    'schedules/review',
    Nothing,
    /** `againMs` is null while no run is to come. */
    Failures.extend({ againMs: z.int().nullable() })
  ),
  schedule: operation('GET', 'schedules/:id', OneSchedule, Schedule),
  enableSchedule: operation('POST', 'schedules/:id/enable', OneSchedule, Schedule),
  disableSchedule: operation('POST', 'schedules/:id/disable', OneSchedule, Schedule),
  /** Takes code, files and compute anew, and keeps the id, timing, values and enabled state. */
  updateSchedule: operation(
    'POST',
    'schedules/:id/update',
    OneSchedule.extend({ notebook: Draft.shape.notebook }),
    Schedule
  ),
  /** Converts the timing again, by the zone's present offset. */
  realignSchedule: operation('POST', 'schedules/:id/realign', OneSchedule, Schedule),
  deleteSchedule: operation('DELETE', 'schedules/:id', OneSchedule, Nothing)
};
