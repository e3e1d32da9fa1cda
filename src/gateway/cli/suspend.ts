import { setTimeout as sleep } from 'node:timers/promises';
import { isActive } from '../../core/runs/state';
import type { IHost } from '../host/host';
import { allAttempts, type IRunStatus } from '../runs/stored-run';
import { reportEnd } from './follow';
import { type ITargetOptions, openRun } from './options';
import { EXIT, say } from './terminal';

const LOOK_MS = 250;

export async function suspend(host: IHost, id: string, options: ITargetOptions): Promise<number> {
  const run = await openRun(host, id, options);
  const isStoring = ({ records, observed }: IRunStatus) =>
    allAttempts(records).some(attempt => observed(attempt)?.suspending);
  let status = await run.suspend();
  while (isStoring(status)) {
    await sleep(LOOK_MS);
    status = await run.settle();
  }
  if (isActive(status.summary.state)) {
    say(`Run ${id} is suspended; go on with "jupyter slipway resume ${id}".`);
  } else {
    reportEnd(run, status);
  }
  return EXIT.done;
}
