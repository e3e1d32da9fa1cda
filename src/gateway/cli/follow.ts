import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage } from '../../contract/errors';
import { isActive } from '../../core/runs/state';
import { settleAndRevive } from '../conductor/revive';
import type { IRunStatus, StoredRun } from '../runs/stored-run';
import { LogPrinter } from './log-printer';
import { Progress } from './progress';
import { say } from './terminal';

const SHORTEST_PAUSE_MS = 30;
const LONGEST_PAUSE_MS = 500;
const OBSERVE_MS = 1000;
const RETRY_MS = 2000;

/** Wait for the run's end, through outages, saying why it waits. */
export async function follow(
  run: StoredRun,
  log: LogPrinter | null = new LogPrinter(run)
): Promise<IRunStatus> {
  const began = Date.now();
  const progress = new Progress();
  let said: string | null = null;
  const sayOnce = (text: string | null) => {
    if (text && text !== said) {
      say(text);
    }
    said = text;
  };
  for (;;) {
    try {
      // The store is cheap to ask; the target is asked less often.
      const status = await settleAndRevive(run, OBSERVE_MS);
      await log?.printNew(!isActive(status.summary.state));
      progress.report(status);
      if (!isActive(status.summary.state)) {
        return status;
      }
      sayOnce(Date.now() - began > OBSERVE_MS ? status.summary.reason : null);
      await sleep(Math.min(SHORTEST_PAUSE_MS + (Date.now() - began) / 50, LONGEST_PAUSE_MS));
    } catch (error) {
      if (!isOutage(error)) {
        throw error;
      }
      sayOnce(`${error.message} The run goes on; still trying.`);
      await sleep(RETRY_MS);
      await run.target.wake().catch(() => undefined);
    }
  }
}
