import { hostname } from 'node:os';
import { busySteps, isActive } from '../../core/runs/state';
import type { IRunStatus, StoredRun } from '../runs/stored-run';
import { startConductor } from './process';

const LONGEST_WAIT_MS = 60_000;

/** Like `settle`, and take up a run whose conductor has ended. */
export async function settleAndRevive(run: StoredRun, freshMs = 0): Promise<IRunStatus> {
  const status = await run.settle(freshMs);
  const { number = 0, time = 0, host = hostname() } = status.records.conductor ?? {};
  // Conductors that keep ending are replaced less and less often.
  const isDue = Date.now() - time > Math.min(250 * 2 ** number, LONGEST_WAIT_MS);
  // One on another machine writes nothing while a step is at work, so its silence means nothing.
  const mayLive = host !== hostname() && busySteps(status.records.steps, status.stateOf).length > 0;
  const isGone = status.lacksConductor && !mayLive;
  if (!isGone || status.outOfSight || !isActive(status.summary.state) || !isDue) {
    return status;
  }
  await startConductor(run.target, run.record.id, number + 1);
  return run.status(freshMs);
}
