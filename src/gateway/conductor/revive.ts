import { isActive } from '../../core/runs/state';
import type { IRunStatus, StoredRun } from '../runs/stored-run';
import { startConductor } from './process';

const LONGEST_WAIT_MS = 60_000;

/** Like `settle`, and take up a run whose conductor has ended. */
export async function settleAndRevive(run: StoredRun, freshMs = 0): Promise<IRunStatus> {
  const status = await run.settle(freshMs);
  const { number = 0, time = 0 } = status.records.conductor ?? {};
  // Conductors that keep ending are replaced less and less often.
  const isDue = Date.now() - time > Math.min(250 * 2 ** number, LONGEST_WAIT_MS);
  if (!status.lacksConductor || status.outOfSight || !isActive(status.summary.state) || !isDue) {
    return status;
  }
  await startConductor(run.target, run.record.id, number + 1);
  return run.status(freshMs);
}
