import type { IAttemptRecords } from './attempt';
import type { StateOf } from './state';

/** How long a step has run in all its attempts, without its waits and suspensions. Null if unknown. */
export function runningTime(
  attempts: IAttemptRecords[],
  stateOf: StateOf,
  now: number
): number | null {
  let total = 0;
  for (const attempt of attempts) {
    const { step, start, rounds, result, end } = attempt;
    const spans = step.training
      ? rounds.map(round => ({ from: round.began, to: round.end?.time }))
      : [{ from: start?.time, to: undefined }];
    const last = result?.time ?? end?.time ?? (stateOf(attempt).state === 'running' ? now : null);
    for (const { from, to = last } of spans) {
      if (from && to === null) {
        return null;
      }
      total += from ? Math.max(to! - from, 0) : 0;
    }
  }
  return total;
}
