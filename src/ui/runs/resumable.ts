import type { RunSummary } from '../../contract/runs';

/** A run of one step that has stopped has nothing to take over; it is simply run again. */
export function isResumable({ state, steps }: RunSummary): boolean {
  return state === 'paused' || (steps.length > 1 && (state === 'failed' || state === 'cancelled'));
}
