import path from 'node:path';
import * as z from 'zod';
import type { CellsPage } from '../../contract/cells';
import { SlipwayError } from '../../contract/errors';
import type { Input } from '../../contract/operations';
import { BlobRef } from '../../contract/plan';
import { currentAttempt, isActive } from '../../core/runs/state';
import { finalFiles } from '../runs/artifacts';
import { eventsOf } from '../runs/journal';
import type { StoredRun } from '../runs/stored-run';
import { runId, submitDraft } from '../runs/submit';
import type { Session } from '../server/session';
import { type IStore, readRecord } from '../stores/store';
import { copyBlobs } from '../stores/transfer';
import { copyHandover, Meetings } from './meetings';
import { type ICellsStudy, type IKernelHints, studyCells } from './study';

const PAGE_BYTES = 1 << 20;
/** The cells' output is asked for far more often than the target need be. */
const FRESH_MS = 2000;

const Packed = z.object({
  start: BlobRef,
  sources: z.array(z.string()),
  paths: z.array(z.string())
});

export function cellsHandlers(session: Session) {
  const meetings = new Meetings(session.host);

  async function draft({ cells, ...source }: Input<'prepareCells'>, hints: IKernelHints) {
    let study: ICellsStudy | undefined;
    const drafted = await session.draft({
      ...source,
      ...{ parameters: {}, split: 'tags', arguments: [], wait: false, engine: 'jobs' },
      study: async (request, analysers) =>
        (study = await studyCells(request, analysers, cells, hints))
    });
    return { drafted, wants: study!.wants };
  }

  return {
    async prepareCells(input: Input<'prepareCells'>) {
      await session.resolve(input.target);
      const { drafted, wants } = await draft(input, { sources: [], paths: [] });
      const meeting = await meetings.begin();
      const isRemote = input.target !== 'local' || Boolean(drafted.steps[0].compute.burst);
      const [home, hidden] = [path.dirname(drafted.file), drafted.steps[0].secrets?.hidden];
      await meetings.ask(meeting.ticket, { ...wants, home, isRemote, hidden });
      return { ...meeting, secrets: drafted.provisions.secrets.shown };
    },

    submitCells: ({ ticket, requestId, ...input }: Input<'submitCells'>) =>
      session.submitOnce(requestId, async () => {
        const meeting = meetings.store(ticket);
        const packed = await readRecord(meeting, 'packed.json', Packed);
        if (!packed) {
          return session.run(runId(input.path, requestId)).catch(() => {
            throw new SlipwayError(
              'conflict',
              'The kernel has not handed over its variables; run the cells again.'
            );
          });
        }
        const { drafted } = await draft(input, packed);
        const storeStart = (store: IStore) =>
          copyHandover(meeting, store, packed.start).then(() => packed.start);
        const target = await session.resolve(input.target);
        const options = { requestId, engine: 'jobs' } as const;
        const run = await submitDraft(target, { ...drafted, storeStart }, options);
        await meetings.end(ticket);
        return run;
      }),

    endMeeting: ({ ticket }: Input<'endMeeting'>) => meetings.end(ticket).then(() => ({})),

    cellsPage: async ({ id, ...place }: Input<'cellsPage'>) =>
      readPage(await session.run(id), place),

    async fetchVariables({ id, addInputsTo }: Input<'fetchVariables'>) {
      const run = await session.run(id);
      const start = startOf(run);
      const { end, hasFiles } = await endOf(run);
      const meeting = addInputsTo ? meetings.describe(addInputsTo) : await meetings.begin();
      const store = meetings.store(meeting.ticket);
      try {
        await copyHandover(run.store, store, end);
        await (addInputsTo
          ? copyHandover(run.store, store, start)
          : copyBlobs(run.store, store, [start]));
        const home = path.dirname(run.record.source);
        const [hasInputs, hidden] = [Boolean(addInputsTo), run.plan.steps[0].secrets?.hidden];
        await meetings.ask(meeting.ticket, { start, end, home, hasInputs, hidden });
      } catch (error) {
        await meetings.end(meeting.ticket);
        throw error;
      }
      return { ...meeting, hasFiles };
    }
  };
}

function startOf({ plan, record }: StoredRun): BlobRef {
  if (!plan.start) {
    throw new SlipwayError(
      'conflict',
      `The run ${record.id} did not start from a kernel, and kept no variables for one; use "Run Selected Cells There", or download its outputs.`
    );
  }
  return plan.start;
}

async function endOf(run: StoredRun): Promise<{ end: BlobRef; hasFiles: boolean }> {
  const { summary, records } = await run.status();
  const result = currentAttempt(records.steps[0])?.result;
  if (summary.state !== 'succeeded' || !result?.handover || result.exited) {
    const fault = isActive(summary.state)
      ? 'has not ended; wait for it'
      : summary.state === 'succeeded'
        ? 'exited before its last cell ended, and so kept no variables; remove the exit and run the cells again'
        : 'did not succeed, and so kept no variables; run the cells again';
    throw new SlipwayError('conflict', `The run ${summary.id} ${fault}.`);
  }
  return { end: result.handover, hasFiles: finalFiles(records).length > 0 };
}

async function readPage(
  run: StoredRun,
  asked: { attempt: number; offset: number }
): Promise<CellsPage> {
  startOf(run);
  const { summary, records } = await run.status(FRESH_MS);
  const current = currentAttempt(records.steps[0]);
  const attempt = current?.attempt.attempt ?? 1;
  const first = attempt === asked.attempt ? asked.offset : 0;
  const page: CellsPage = { run: summary, events: [], attempt, offset: first, more: false };
  if (asked.attempt === 0) {
    const { cells } = await run.notebook();
    page.cells = run.plan.steps[0].cells.map(index => {
      const { id, source } = cells[index];
      return { index, id, source };
    });
  }
  for await (const { event, bytes } of current ? eventsOf(run, current, 0, first) : []) {
    page.events.push(...(event ? [event] : []));
    page.offset += bytes;
    if (page.offset - first >= PAGE_BYTES) {
      return { ...page, more: true };
    }
  }
  return page;
}
