import * as z from 'zod';

const Timed = z.object({ time: z.int() });
const Mime = z.record(z.string(), z.unknown());
const Rich = Timed.extend({ data: Mime, metadata: Mime, displayId: z.string().optional() });

/** One line of a step's journal. The log and the executed notebook are both made from these. */
export const JournalEvent = z.discriminatedUnion('type', [
  Timed.extend({
    type: z.literal('cell'),
    index: z.int(),
    count: z.int(),
    /** Present where parameters changed it. */
    source: z.string().optional()
  }),
  Timed.extend({ type: z.literal('stream'), name: z.enum(['stdout', 'stderr']), text: z.string() }),
  Rich.extend({ type: z.literal('result') }),
  Rich.extend({ type: z.literal('display') }),
  Rich.extend({ type: z.literal('update') }),
  Timed.extend({ type: z.literal('clear'), wait: z.boolean() }),
  Timed.extend({
    type: z.literal('error'),
    name: z.string(),
    message: z.string(),
    traceback: z.array(z.string())
  }),
  Timed.extend({
    type: z.literal('note'),
    text: z.string(),
    /** It is about this attempt, and is not repeated when the result is reused. */
    passing: z.boolean().optional()
  }),
  /** A parameters cell as this step ran it, without showing its output. */
  Timed.extend({ type: z.literal('source'), index: z.int(), source: z.string() })
]);
export type JournalEvent = z.infer<typeof JournalEvent>;

/** Text for the log. A `cell` entry marks where the cell at position `cell` begins. */
export const LogEntry = z.object({
  kind: z.enum(['stdout', 'stderr', 'output', 'error', 'note', 'cell']),
  text: z.string(),
  cell: z.int().optional(),
  /** In a merged log, whose it is. A line may go on in that rank's next entry. */
  rank: z.int().optional()
});
export type LogEntry = z.infer<typeof LogEntry>;

/** Whose log: one rank's, or all of them merged by time. */
export const RankChoice = z.union([
  z.literal('all'),
  z.coerce.number<number>().int().nonnegative()
]);
export type RankChoice = z.infer<typeof RankChoice>;

export const LogPage = z.object({
  entries: z.array(LogEntry),
  /** The offset to ask for next. */
  next: z.int(),
  /** For a merged log, what to ask for next instead. */
  cursor: z.string().optional(),
  /** Whether more can be read at once. */
  more: z.boolean()
});
export type LogPage = z.infer<typeof LogPage>;
