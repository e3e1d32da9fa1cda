import * as z from 'zod';
import { BlobRef, FormatVersion, StoredFile } from './plan';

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
  source: z.string()
});
export type RunRecord = z.infer<typeof RunRecord>;

/** Written by whoever started the attempt. */
export const LaunchRecord = Written.extend({
  host: z.string().optional(),
  pid: z.int().optional(),
  manifest: z.record(z.string(), z.unknown()).optional()
});
export type LaunchRecord = z.infer<typeof LaunchRecord>;

export const StartRecord = Written.extend({ host: z.string(), pid: z.int(), python: z.string() });
export type StartRecord = z.infer<typeof StartRecord>;

export const Failure = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('exception'),
    cell: z.int(),
    line: z.int().nullable(),
    name: z.string(),
    message: z.string(),
    traceback: z.array(z.string())
  }),
  z.object({
    kind: z.literal('crash'),
    cell: z.int().nullable(),
    status: z.int(),
    signal: z.string().nullable()
  }),
  z.object({ kind: z.literal('setup'), message: z.string() })
]);
export type Failure = z.infer<typeof Failure>;

export const ResultRecord = Written.extend({
  outcome: z.enum(['succeeded', 'failed', 'stopped']),
  failure: Failure.nullable(),
  files: z.array(StoredFile),
  journal: BlobRef
});
export type ResultRecord = z.infer<typeof ResultRecord>;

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
  events: z.array(RunEvent)
});
export type EndRecord = z.infer<typeof EndRecord>;
