import type {
  EndRecord,
  Failure,
  LaunchRecord,
  ResultRecord,
  RunRecord,
  StartRecord
} from '../../contract/records';
import type { RunState, RunSummary } from '../../contract/runs';
import { notebookName } from '../format';
import { describeValues } from '../plan/parameters';
import { describeCell } from '../plan/steps';

/** What a target sees of an attempt right now. */
export interface IObservation {
  phase: 'waiting' | 'running' | 'ended' | 'unknown';
  reason: string | null;
  /** Set where the cluster itself is stopping it, which the runner cannot know. */
  eviction?: string | null;
  /** It waits for something that will not come, and should be given up. */
  hopeless?: boolean;
}

export interface IRunRecords {
  run: RunRecord;
  cancelled: boolean;
  launch: LaunchRecord | null;
  start: StartRecord | null;
  result: ResultRecord | null;
  end: EndRecord | null;
}

/** How long a submit may take between writing the run and starting it. */
const LAUNCH_MS = 120_000;

export function isActive(state: RunState): boolean {
  return state === 'pending' || state === 'running' || state === 'paused';
}

/** State is never stored. It follows from the records and, while they are open, the target. */
export function summarise(
  records: IRunRecords,
  observed: IObservation | null,
  now: number
): RunSummary {
  const { run, start, result, end } = records;
  return {
    id: run.id,
    name: notebookName(run.source),
    ...derive(records, observed, now),
    place: run.place,
    source: run.source,
    parameters: run.parameters,
    created: run.time,
    started: start?.time ?? null,
    finished: result?.time ?? end?.time ?? null
  };
}

function derive(
  { run, cancelled, launch, start, result, end }: IRunRecords,
  observed: IObservation | null,
  now: number
): Pick<RunSummary, 'state' | 'reason'> {
  const over = (reason: string | null) =>
    cancelled
      ? ({ state: 'cancelled', reason: null } as const)
      : ({ state: 'failed', reason } as const);

  if (result?.outcome === 'succeeded') {
    return { state: 'succeeded', reason: null };
  }
  if (result?.outcome === 'stopped') {
    return over(end?.reason ?? 'It was stopped from outside Slipway; run it again.');
  }
  if (result) {
    return { state: 'failed', reason: result.failure && explainFailure(result.failure) };
  }
  if (end) {
    return over(end.reason);
  }
  if (!observed || observed.phase === 'unknown') {
    return { state: start ? 'running' : 'pending', reason: observed?.reason ?? null };
  }
  if (observed.phase !== 'ended') {
    const state = start || observed.phase === 'running' ? 'running' : 'pending';
    return { state, reason: cancelled ? 'It is stopping and storing its files.' : observed.reason };
  }
  if (launch || start || cancelled) {
    return over(observed.reason);
  }
  return now - run.time < LAUNCH_MS
    ? { state: 'pending', reason: null }
    : over('Its submit was interrupted before anything started; run it again.');
}

function explainFailure(failure: Failure): string {
  switch (failure.kind) {
    case 'exception': {
      const [message] = failure.message.trim().split('\n');
      return `${failure.name} in ${describeCell(failure.cell, failure.line)}${message && `: ${message.slice(0, 300)}`}`;
    }
    case 'setup':
      return `It could not be set up: ${failure.message}.`;
    case 'crash': {
      const where =
        failure.cell === null ? 'before the first cell' : `in ${describeCell(failure.cell)}`;
      if (failure.signal === 'SIGKILL') {
        return `Python was killed ${where}, most likely because it ran out of memory; give it more memory, or hold less data at once.`;
      }
      return `Python ended with ${failure.signal ?? `status ${failure.status}`} ${where}; the end of the log may say why.`;
    }
  }
}

/** Whether every word of the search occurs somewhere in what the list shows. */
export function matchesSearch(run: RunSummary, search: string): boolean {
  const text = [run.name, run.id, run.state, run.place.kind, describeValues(run.parameters)].join(
    '\n'
  );
  const fold = (words: string) => words.normalize().toLowerCase();
  return fold(search)
    .split(/\s+/)
    .every(word => fold(text).includes(word));
}
