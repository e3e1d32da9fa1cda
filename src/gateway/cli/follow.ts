import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage } from '../../contract/errors';
import { counted, formatDuration } from '../../core/format';
import { currentAttempt, isActive } from '../../core/runs/state';
import { settleAndRevive } from '../conductor/revive';
import { finalFiles } from '../runs/artifacts';
import { stepInFocus } from '../runs/detail';
import type { IRunStatus, StoredRun } from '../runs/stored-run';
import { adviceOn } from '../runs/unbundled';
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

export function reportEnd(stored: StoredRun, status: IRunStatus): void {
  const { summary, records } = status;
  const { id, state, reason, created, finished } = summary;
  const { result, end } = currentAttempt(records.steps[stepInFocus(status)]) ?? {};
  if (state === 'failed' && end?.lastOutput) {
    say(`Its last output:\n${end.lastOutput.trimEnd()}`);
  }
  say(
    `Run ${id} ${state} after ${formatDuration((finished ?? Date.now()) - created)}${reason ? `: ${reason}` : '.'}`
  );
  const hint = result?.failure && adviceOn(stored, stepInFocus(status), result.failure);
  if (hint) {
    say(hint);
  }
  const files = finalFiles(records).length;
  const outputs = records.steps.flatMap(step => currentAttempt(step)?.result?.outputs ?? []).length;
  const made = [
    ...(files ? [`wrote ${counted(files, 'file')}`] : []),
    ...(outputs ? [`kept ${counted(outputs, 'output')}`] : [])
  ];
  if (made.length) {
    const where = stored.target.remote ? ' --target cluster' : '';
    say(`It ${made.join(' and ')}; "jupyter slipway artifacts${where}" lists them.`);
  }
  const isDone = (step: { state: string }) => ['succeeded', 'reused'].includes(step.state);
  if (state !== 'succeeded' && summary.steps.some(isDone)) {
    say(
      result?.failure?.kind === 'value'
        ? 'Its finished steps are kept: after the edit, go on with "run --reuse".'
        : `Its finished steps are kept: go on with "jupyter slipway resume ${id}", or with "run --reuse" after an edit.`
    );
  }
}
