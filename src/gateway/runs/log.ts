import pLimit from 'p-limit';
import { SlipwayError } from '../../contract/errors';
import type { LogEntry, LogPage, RankChoice } from '../../contract/journal';
import { ResultRecord } from '../../contract/records';
import { toLogEntries } from '../../core/log/entries';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { isClosed, loggedAttempts } from '../../core/runs/logged';
import { keys } from '../../core/store/layout';
import { readRecord } from '../stores/store';
import { checkRank, eventsOf, findStep, rankCount } from './journal';
import type { StoredRun } from './stored-run';

const PAGE_BYTES = 1 << 20;
const LEAST_SHARE_BYTES = 1 << 13;
const RANKS_AT_ONCE = 8;
/** A cursor holds an offset for each, and must fit in a URL. */
const MOST_MERGED_RANKS = 512;

export interface ILogRequest {
  /** Without one, the whole run's log. A step's holds all its attempts. */
  step?: string;
  rank: RankChoice;
  offset: number;
  cursor?: string;
}

export async function readLogPage(run: StoredRun, request: ILogRequest): Promise<LogPage> {
  const { step, rank, offset, cursor } = request;
  const records = await run.records();
  const attempts =
    step === undefined ? loggedAttempts(records) : records.steps[findStep(run, step)].attempts;
  if (rank === 'all') {
    return readMerged(run, attempts, cursor);
  }
  checkRank(run, rank, step);
  const own = attempts.filter(attempt => rank < rankCount(attempt.step));
  return readRank(run, own, rank, offset);
}

/** An offset counts through the rank's journals end to end. */
async function readRank(
  run: StoredRun,
  attempts: IAttemptRecords[],
  rank: number,
  offset: number
): Promise<LogPage> {
  const page: LogPage = { entries: [], next: offset, more: false };
  let base = 0;
  for (const attempt of attempts) {
    // Only reading it tells how long a journal without a result is, and the last need not be known.
    const isLast = attempt === attempts.at(-1) || !isClosed(attempt);
    const size = isLast ? Infinity : await knownSize(run, attempt, rank);
    let position = base + Math.min(Math.max(offset - base, 0), size);
    for await (const { event, bytes } of eventsOf(run, attempt, rank, position - base)) {
      position += bytes;
      if (position > offset) {
        page.entries.push(...(event ? toLogEntries(event) : []));
        page.next = position;
      }
      if (page.next - offset >= PAGE_BYTES) {
        return { ...page, more: true };
      }
    }
    if (isLast) {
      break;
    }
    base = position;
  }
  return page;
}

async function knownSize({ store }: StoredRun, records: IAttemptRecords, rank: number) {
  const result =
    rank === 0
      ? records.result
      : await readRecord(store, keys.result(records.attempt, rank), ResultRecord);
  return result?.journal.size ?? 0;
}

/** A cursor is the number of an attempt in the list, and then each of its ranks' offsets. */
async function readMerged(
  run: StoredRun,
  attempts: IAttemptRecords[],
  cursor = '0'
): Promise<LogPage> {
  if (!/^\d{1,15}(\.\d{1,15})*$/.test(cursor)) {
    throw new SlipwayError(
      'invalid',
      'The cursor is not one that the log gave; leave it out to begin again.'
    );
  }
  const [position, ...offsets] = cursor.split('.').map(Number);
  const attempt = attempts.at(position);
  if (!attempt) {
    return { entries: [], next: 0, cursor, more: false };
  }
  const { entries, next, more } = await mergeRanks(run, attempt, offsets);
  const goesOn = !more && isClosed(attempt) && position + 1 < attempts.length;
  return {
    entries,
    next: 0,
    cursor: (goesOn ? [position + 1] : [position, ...next]).join('.'),
    more: more || goesOn
  };
}

async function mergeRanks(run: StoredRun, attempt: IAttemptRecords, offsets: number[]) {
  const count = rankCount(attempt.step);
  if (count > MOST_MERGED_RANKS) {
    throw new SlipwayError(
      'invalid',
      `The step "${attempt.step.name}" has ${count} ranks, and at most ${MOST_MERGED_RANKS} can be merged; choose one rank.`
    );
  }
  const next = Array.from({ length: count }, (_, rank) => offsets[rank] ?? 0);
  const share = Math.max(PAGE_BYTES / count, LEAST_SHARE_BYTES);
  const limit = pLimit(RANKS_AT_ONCE);
  const shares = await Promise.all(
    next.map((offset, rank) => limit(() => readShare(run, attempt, rank, offset, share)))
  );
  // Past the end of a share that was cut short, that rank may have something earlier.
  const horizon = Math.min(...shares.map(({ cutAt }) => cutAt));
  const events = shares
    .flatMap(one => one.events)
    .filter(({ time }) => time <= horizon)
    .sort((a, b) => a.time - b.time);
  events.forEach(({ rank, bytes }) => (next[rank] += bytes));
  const entries = events.flatMap(({ rank, entries }) =>
    attempt.step.training
      ? entries.flatMap(entry =>
          entry.kind !== 'cell' ? { ...entry, rank } : rank === 0 ? entry : []
        )
      : entries
  );
  return { entries, next, more: horizon < Infinity };
}

async function readShare(
  run: StoredRun,
  attempt: IAttemptRecords,
  rank: number,
  offset: number,
  most: number
) {
  const events: { rank: number; time: number; bytes: number; entries: LogEntry[] }[] = [];
  let [time, read] = [0, 0];
  for await (const { event, bytes } of eventsOf(run, attempt, rank, offset)) {
    // A clock may be set back, but a rank's events keep their order.
    time = Math.max(time, event?.time ?? 0);
    events.push({ rank, time, bytes, entries: event ? toLogEntries(event) : [] });
    read += bytes;
    if (read >= most) {
      return { events, cutAt: time };
    }
  }
  return { events, cutAt: Infinity };
}
