import { buffer } from 'node:stream/consumers';
import { SlipwayError } from '../../contract/errors';
import { JournalEvent, type LogPage } from '../../contract/journal';
import type { Notebook } from '../../contract/notebook';
import { ResultRecord } from '../../contract/records';
import { listed } from '../../core/format';
import { toLogEntries } from '../../core/log/entries';
import { ExecutedNotebook } from '../../core/notebook/executed';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { isClosed, loggedAttempts, placeEvents } from '../../core/runs/logged';
import { currentAttempt } from '../../core/runs/state';
import { chunkOffset, keys } from '../../core/store/layout';
import { type Chunks, linesOf } from '../io/http';
import { readRecord } from '../stores/store';
import type { StoredRun } from './stored-run';

const PAGE_BYTES = 1 << 20;
const CHUNKS_AT_ONCE = 16;

/** A journal from an offset on: one blob once the step is over, and chunks until then. */
async function* journalBytes(
  { store }: StoredRun,
  records: IAttemptRecords,
  offset: number
): Chunks {
  const { attempt } = records;
  let position = offset;
  let { result } = records;
  if (!result) {
    const all = await store.list(keys.journalChunks(attempt));
    const wanted = all.slice(
      Math.max(
        0,
        all.findLastIndex(key => chunkOffset(key) <= offset)
      )
    );
    for (let first = 0; first < wanted.length; first += CHUNKS_AT_ONCE) {
      const batch = wanted.slice(first, first + CHUNKS_AT_ONCE).map(async key => {
        const start = Math.max(offset, chunkOffset(key));
        const chunks = await store.read(key, start - chunkOffset(key));
        return { start, bytes: chunks && (await buffer(chunks)) };
      });
      for (const { start, bytes } of await Promise.all(batch)) {
        if (bytes && start === position) {
          position += bytes.length;
          yield bytes;
        }
      }
    }
    // The runner removes its chunks after it has written the result.
    result = await readRecord(store, keys.result(attempt), ResultRecord);
  }
  if (result && position < result.journal.size) {
    yield* (await store.read(keys.blob(result.journal.sha256), position)) ?? [];
  }
}

/** Null for an event that a later version wrote, or that a library filled with nonsense. */
function parseEvent(line: Buffer): JournalEvent | null {
  try {
    return JournalEvent.parse(JSON.parse(line.toString()));
  } catch {
    return null;
  }
}

async function* eventsOf(run: StoredRun, attempt: IAttemptRecords, offset: number) {
  const place = placeEvents(run.plan, attempt);
  for await (const line of linesOf(journalBytes(run, attempt, offset))) {
    const event = parseEvent(line);
    yield { event: event && place(event), bytes: line.length };
  }
}

/** The position of the step with this name. */
export function findStep({ plan, record }: StoredRun, name: string): number {
  const names = plan.steps.map(step => step.name);
  if (!names.includes(name)) {
    throw new SlipwayError(
      'not-found',
      `The run ${record.id} has no step "${name}"; use one of ${listed(names, 20)}.`
    );
  }
  return names.indexOf(name);
}

/** An offset counts through the journals end to end. A step's log holds all its attempts. */
export async function readLogPage(run: StoredRun, offset: number, step?: string): Promise<LogPage> {
  const records = await run.records();
  const attempts =
    step === undefined ? loggedAttempts(records) : records.steps[findStep(run, step)].attempts;
  const page: LogPage = { entries: [], next: offset, more: false };
  let base = 0;
  for (const attempt of attempts) {
    // Only reading it tells how long the journal of an attempt without a result is.
    const size = attempt.result?.journal.size ?? (isClosed(attempt) ? 0 : Infinity);
    let position = base + Math.min(Math.max(offset - base, 0), size);
    for await (const { event, bytes } of eventsOf(run, attempt, position - base)) {
      position += bytes;
      if (position > offset) {
        page.entries.push(...(event ? toLogEntries(event) : []));
        page.next = position;
      }
      if (page.next - offset >= PAGE_BYTES) {
        return { ...page, more: true };
      }
    }
    if (!isClosed(attempt)) {
      break;
    }
    base = position;
  }
  return page;
}

export async function readExecutedNotebook(run: StoredRun): Promise<Notebook> {
  const executed = new ExecutedNotebook(await run.notebook());
  for (const attempt of (await run.records()).steps.flatMap(step => currentAttempt(step) ?? [])) {
    for await (const { event } of eventsOf(run, attempt, 0)) {
      if (event) {
        executed.add(event);
      }
    }
  }
  return executed.notebook;
}

export function notebookText(notebook: Notebook): string {
  return `${JSON.stringify(notebook, null, 1)}\n`;
}
