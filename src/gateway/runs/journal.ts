import { buffer } from 'node:stream/consumers';
import { SlipwayError } from '../../contract/errors';
import { JournalEvent } from '../../contract/journal';
import type { Notebook } from '../../contract/notebook';
import type { Step } from '../../contract/plan';
import { ResultRecord } from '../../contract/records';
import { listed } from '../../core/format';
import { abridged } from '../../core/notebook/abridged';
import { ExecutedNotebook } from '../../core/notebook/executed';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { placeEvents } from '../../core/runs/logged';
import { currentAttempt } from '../../core/runs/state';
import { chunkOffset, keys } from '../../core/store/layout';
import { membersOf } from '../../core/training/members';
import { type Chunks, linesOf } from '../io/http';
import { readRecord } from '../stores/store';
import type { StoredRun } from './stored-run';

const CHUNKS_AT_ONCE = 16;
/** A larger chunk is streamed, since a page of the log may need only its start. */
const LARGEST_READ_AHEAD = 1 << 18;

/** A journal from an offset on: one blob once its rank has a result, and chunks until then. */
async function* journalBytes(
  { store }: StoredRun,
  records: IAttemptRecords,
  rank: number,
  offset: number
): Chunks {
  const { attempt } = records;
  let position = offset;
  let result = rank === 0 ? records.result : null;
  if (!result) {
    const all = await store.list(keys.journalChunks(attempt, rank));
    const wanted = all.slice(
      Math.max(
        0,
        all.findLastIndex(key => chunkOffset(key) <= offset)
      )
    );
    const open = (key: string) => store.read(key, Math.max(0, offset - chunkOffset(key)));
    for (let first = 0; first < wanted.length; first += CHUNKS_AT_ONCE) {
      const batch = wanted.slice(first, first + CHUNKS_AT_ONCE).map(async (key, at) => {
        const next = wanted.at(first + at + 1);
        const isSmall = next && chunkOffset(next) - chunkOffset(key) <= LARGEST_READ_AHEAD;
        const chunks = isSmall && (await open(key));
        return { key, ahead: chunks ? [await buffer(chunks)] : null };
      });
      for (const { key, ahead } of await Promise.all(batch)) {
        const goesOn = Math.max(offset, chunkOffset(key)) === position;
        for await (const bytes of (goesOn && (ahead ?? (await open(key)))) || []) {
          position += bytes.length;
          yield bytes;
        }
      }
    }
    // The runner removes its chunks after it has written the result.
    result = await readRecord(store, keys.result(attempt, rank), ResultRecord);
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

export async function* eventsOf(
  run: StoredRun,
  attempt: IAttemptRecords,
  rank: number,
  offset: number
) {
  const place = placeEvents(run.plan, attempt);
  for await (const line of linesOf(journalBytes(run, attempt, rank, offset))) {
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

export function rankCount({ training }: Step): number {
  return training ? membersOf(training).flatMap(member => member.ranks).length : 1;
}

/** Refuse a rank that the step does not have or, without a step's name, that no step has. */
export function checkRank(run: StoredRun, rank: number, step?: string): void {
  const { plan, record } = run;
  const steps = step === undefined ? plan.steps : [plan.steps[findStep(run, step)]];
  const count = steps.reduce((most, one) => Math.max(most, rankCount(one)), 1);
  if (rank >= count) {
    const subject = step === undefined ? `The run ${record.id}` : `The step "${step}"`;
    throw new SlipwayError(
      'not-found',
      `${subject} has no rank ${rank}; ${count > 1 ? `use 0 to ${count - 1}` : 'it has only rank 0'}.`
    );
  }
}

export async function readExecutedNotebook(run: StoredRun, isAbridged = false): Promise<Notebook> {
  const executed = new ExecutedNotebook(await run.notebook());
  for (const attempt of (await run.records()).steps.flatMap(step => currentAttempt(step) ?? [])) {
    for await (const { event } of eventsOf(run, attempt, 0, 0)) {
      if (event) {
        executed.add(event);
      }
    }
  }
  return isAbridged ? abridged(executed.notebook) : executed.notebook;
}

export function notebookText(notebook: Notebook): string {
  return `${JSON.stringify(notebook, null, 1)}\n`;
}
