import * as z from 'zod';
import { JournalEvent } from './journal';
import { Count, Draft, Nothing, operation, RequestId } from './operation';
import { RunId } from './records';
import { RunSummary } from './runs';
import { SecretsPreview } from './secrets';

const Names = z.array(z.string());
const Ticket = z.string().regex(/^[0-9a-f]{32}$/, 'not a ticket');

/** A private folder in which the kernel and the gateway hand each other values. */
export const Meeting = z.object({
  ticket: Ticket,
  folder: z.string(),
  /** The zipapp that the kernel imports. */
  runner: z.string()
});
export type Meeting = z.infer<typeof Meeting>;

const Selection = Draft.pick({ path: true, notebook: true, target: true }).extend({
  /** Positions in the notebook. */
  cells: z.array(z.int().nonnegative())
});

export const CellsPage = z.object({
  /** As it stood before the events were read, so that those of a finished run are complete. */
  run: RunSummary,
  /** The cells that it runs. Only the first page has them. */
  cells: z.array(z.object({ index: z.int(), id: z.string(), source: z.string() })).optional(),
  events: z.array(JournalEvent),
  /** What to ask for next. A later attempt's events begin again at the first cell. */
  attempt: z.int(),
  offset: z.int(),
  more: z.boolean()
});
export type CellsPage = z.infer<typeof CellsPage>;

export const cellsOperations = {
  /** Says in a new meeting what the cells read. The kernel then writes its values there. */
  prepareCells: operation(
    'POST',
    'cells',
    Selection,
    Meeting.extend({ secrets: SecretsPreview.nullable() })
  ),
  /** Starts the run and ends the meeting. A repeat finds the same run. */
  submitCells: operation(
    'POST',
    'cells/:ticket/run',
    Selection.extend({ ticket: Ticket, requestId: RequestId }),
    RunSummary
  ),
  endMeeting: operation('DELETE', 'cells/:ticket', z.object({ ticket: Ticket }), Nothing),
  cellsPage: operation(
    'GET',
    'runs/:id/cells',
    z.object({ id: RunId, attempt: Count.default(0), offset: Count.default(0) }),
    CellsPage
  ),
  /** Puts what the cells made or changed into a meeting, for the kernel to load. */
  fetchVariables: operation(
    'POST',
    'runs/:id/variables',
    z.object({
      id: RunId,
      /** Go on with this meeting, and add what went out: the kernel no longer has that. */
      addInputsTo: Ticket.optional()
    }),
    Meeting.extend({ hasFiles: z.boolean() })
  )
};

/** What jupyterlab_slipway/runner/live is asked in the kernel. */
export type KernelQuestion =
  { kind: 'leave' | 'forget' } | { kind: 'arrive'; keep: string[]; replace: string[] };

export const Conflict = z.object({
  name: z.string(),
  /** What happened in the kernel meanwhile. Unknown to one that did not send the cells. */
  change: z.enum(['rebound', 'mutated', 'created', 'deleted', 'unknown']),
  /** The class of the kernel's value. */
  type: z.string().nullable(),
  /** The cells deleted it. */
  isDeleted: z.boolean()
});
export type Conflict = z.infer<typeof Conflict>;

export const Arrived = z.object({
  kind: z.literal('arrived'),
  brought: Names,
  deleted: Names,
  kept: Names,
  left: z.array(z.object({ name: z.string(), reason: z.string() }))
});
export type Arrived = z.infer<typeof Arrived>;

/** Names and reasons, and never a value. */
export const KernelAnswer = z.discriminatedUnion('kind', [
  /** `absent` are names that the cells read and the kernel lacks. */
  z.object({ kind: z.literal('packed'), names: Names, absent: Names }),
  z.object({ kind: z.literal('refused'), message: z.string() }),
  z.object({ kind: z.literal('lacks-inputs') }),
  /** While there are any, nothing is changed. */
  z.object({ kind: z.literal('conflicts'), conflicts: z.array(Conflict) }),
  Arrived,
  z.object({ kind: z.literal('forgotten') })
]);
export type KernelAnswer = z.infer<typeof KernelAnswer>;
