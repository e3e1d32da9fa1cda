import { buffer } from 'node:stream/consumers';
import { JournalEvent, type LogPage } from '../../contract/journal';
import type { Notebook } from '../../contract/notebook';
import { toLogEntries } from '../../core/log/entries';
import { ExecutedNotebook } from '../../core/notebook/executed';
import { chunkOffset, keys } from '../../core/store/layout';
import { type Chunks, linesOf } from '../io/http';
import type { StoredRun } from './stored-run';

const PAGE_BYTES = 1 << 20;
const CHUNKS_AT_ONCE = 16;

/** A journal from an offset on: one blob once the step is over, and chunks until then. */
async function* journalBytes(run: StoredRun, offset: number): Chunks {
  const { store, attempt } = run;
  let position = offset;
  let { result } = await run.records();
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
    ({ result } = await run.records());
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

export async function readLogPage(run: StoredRun, offset: number): Promise<LogPage> {
  const page: LogPage = { entries: [], next: offset, more: false };
  for await (const line of linesOf(journalBytes(run, offset))) {
    const event = parseEvent(line);
    page.entries.push(...(event ? toLogEntries(event) : []));
    page.next += line.length;
    if (page.next - offset >= PAGE_BYTES) {
      return { ...page, more: true };
    }
  }
  return page;
}

export async function readExecutedNotebook(run: StoredRun): Promise<Notebook> {
  const executed = new ExecutedNotebook(await run.notebook());
  for await (const line of linesOf(journalBytes(run, 0))) {
    const event = parseEvent(line);
    if (event) {
      executed.add(event);
    }
  }
  return executed.notebook;
}

export function notebookText(notebook: Notebook): string {
  return `${JSON.stringify(notebook, null, 1)}\n`;
}
