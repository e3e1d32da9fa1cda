import type { Step } from '../../contract/plan';
import type {
  EndRecord,
  Failure,
  LaunchRecord,
  OrderRecord,
  ResultRecord,
  RunRecord,
  StartRecord
} from '../../contract/records';
import type { RunState } from '../../contract/runs';
import type { Replica } from '../../contract/training';
import { formatDuration } from '../format';
import { describeCell } from '../plan/steps';
import type { IAttempt } from '../store/layout';

/** What a target sees of an attempt right now. */
export interface IObservation {
  phase: 'waiting' | 'running' | 'suspended' | 'ended' | 'unknown';
  reason: string | null;
  /** Set where the cluster itself is stopping it, which the runner cannot know. */
  eviction?: string | null;
  /** It waits for something that will not come, and should be given up. */
  hopeless?: boolean;
  /** Of a training, in the order of its members. */
  replicas?: Replica[];
}

export interface IAttemptRecords {
  attempt: IAttempt;
  step: Step;
  run: RunRecord;
  cancelled: boolean;
  /** Null in a run that has no conductor. */
  order: OrderRecord | null;
  launch: LaunchRecord | null;
  start: StartRecord | null;
  result: ResultRecord | null;
  end: EndRecord | null;
}

export interface IAttemptState {
  state: RunState;
  reason: string | null;
}

/** How long a submit may take between writing the run and starting it. */
export const LAUNCH_MS = 120_000;

export function attemptState(
  { run, cancelled, order, launch, start, result, end }: IAttemptRecords,
  observed: IObservation | null,
  now: number
): IAttemptState {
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
  if (observed.phase === 'suspended' && !cancelled) {
    return { state: 'paused', reason: observed.reason };
  }
  if (observed.phase !== 'ended') {
    const state = start || observed.phase === 'running' ? 'running' : 'pending';
    return { state, reason: cancelled ? 'It is stopping and storing its files.' : observed.reason };
  }
  if (launch || start || cancelled) {
    return over(observed.reason);
  }
  return order || now - run.time < LAUNCH_MS
    ? { state: 'pending', reason: null }
    : over('Its submit was interrupted before anything started; run it again.');
}

function explainFailure(failure: Failure): string {
  if (failure.kind === 'setup') {
    return `It could not be set up: ${failure.message}.`;
  }
  const where =
    failure.cell === null ? 'before the first cell' : `in ${describeCell(failure.cell)}`;
  switch (failure.kind) {
    case 'exception': {
      const [message] = failure.message.trim().split('\n');
      return `${failure.name} in ${describeCell(failure.cell, failure.line)}${message && `: ${message.slice(0, 300)}`}`;
    }
    case 'value':
      return failure.message;
    case 'timeout':
      return `It passed its timeout of ${formatDuration(failure.seconds * 1000)} ${where}; raise the step's timeout, or remove it.`;
    case 'crash':
      if (failure.signal === 'SIGKILL') {
        return `Python was killed ${where}, most likely because it ran out of memory; give it more memory, or hold less data at once.`;
      }
      return `Python ended with ${failure.signal ?? `status ${failure.status}`} ${where}; the end of the log may say why.`;
  }
}
