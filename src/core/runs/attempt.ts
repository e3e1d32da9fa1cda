import type { Step } from '../../contract/plan';
import type {
  EndRecord,
  LaunchRecord,
  OrderRecord,
  ResultRecord,
  RoundEnd,
  RunRecord,
  StartRecord
} from '../../contract/records';
import type { RunState } from '../../contract/runs';
import type { Replica } from '../../contract/training';
import { listed } from '../format';
import type { IAttempt } from '../store/layout';
import { membersOf } from '../training/members';
import { explainFailure } from './failure';

/** What a target sees of an attempt right now. */
export interface IObservation {
  phase: 'waiting' | 'running' | 'suspended' | 'ended' | 'unknown';
  reason: string | null;
  /** Set where the cluster itself is stopping it, which the runner cannot know. */
  eviction?: string | null;
  /** It waits for something that will not come, and should be given up. */
  hopeless?: boolean;
  /** It was asked to suspend, and is still storing its checkpoints. */
  suspending?: boolean;
  /** Of a training, in the order of its members. */
  replicas?: Replica[];
}

/** One start of all of a training's ranks. */
export interface IRound {
  /** The positions of those that have checked in. */
  members: number[];
  /** When the first member checked in. */
  began?: number;
  /** The ranks that have finished. */
  done: number[];
  end: RoundEnd | null;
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
  /** Oldest first. Only a training has any. */
  rounds: IRound[];
}

export interface IAttemptState {
  state: RunState;
  reason: string | null;
}

/** How long a submit may take between writing the run and starting it. */
export const LAUNCH_MS = 120_000;
const SUSPENDED =
  'It is suspended, and goes on from its checkpoint folder with Resume, or with "jupyter slipway resume".';

export function attemptState(
  { run, step, rounds, cancelled, order, launch, start, result, end }: IAttemptRecords,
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
    return { state: 'failed', reason: explainResult(result, end, lateRanks(step, rounds)) };
  }
  if (end) {
    return over(end.reason);
  }
  if (!observed || observed.phase === 'unknown') {
    return { state: start ? 'running' : 'pending', reason: observed?.reason ?? null };
  }
  if (observed.phase === 'suspended' && !cancelled) {
    return { state: 'paused', reason: observed.reason ?? SUSPENDED };
  }
  if (observed.phase !== 'ended') {
    // Rank 0 of a training starts, and then waits for the others.
    const lacksPods = observed.phase === 'waiting' && Boolean(observed.replicas);
    const state = (start && !lacksPods) || observed.phase === 'running' ? 'running' : 'pending';
    return { state, reason: cancelled ? 'It is stopping and storing its files.' : observed.reason };
  }
  if (launch || start || cancelled) {
    return over(observed.reason);
  }
  return order || now - run.time < LAUNCH_MS
    ? { state: 'pending', reason: null }
    : over('Its submit was interrupted before anything started; run it again.');
}

/** The ranks that were still running, where others had finished. */
function lateRanks(step: Step, rounds: IRound[]): number[] {
  const done = rounds.at(-1)?.done ?? [];
  const all = done.length ? membersOf(step.training!).flatMap(({ ranks }) => ranks) : [];
  return all.filter(rank => !done.includes(rank));
}

function explainResult(
  { failure, failedRank }: ResultRecord,
  end: EndRecord | null,
  late: number[]
) {
  const sentence = failure && explainFailure(failure, failedRank);
  if (failure?.kind === 'timeout' && late.length) {
    return `${sentence} All but rank ${listed(late.map(String))} had finished, so that may hang.`;
  }
  // Only the target knows what became of a pod that took its runner with it.
  const lost = failure?.kind === 'lost' && end?.replicas.find(({ state }) => state === 'failed');
  return lost && lost.reason && lost.reason !== explainFailure(failure)
    ? `${sentence} ${lost.reason}`
    : sentence;
}
