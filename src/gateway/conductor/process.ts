import { hostname } from 'node:os';
import { LAUNCH_MS } from '../../core/runs/attempt';
import type { IRunRecords } from '../../core/runs/state';
import { keys } from '../../core/store/layout';
import { startDetached } from '../host/detached';
import { isProcessOf } from '../io/processes';
import { writeRecord } from '../stores/store';
import type { ITarget } from '../targets/target';

/** A conductor on another machine is known only by what it writes. */
const SILENCE_MS = 60_000;

/** Whether some process is, or is about to be, starting the run's steps. */
export async function isConducted({ run, conductor, steps }: IRunRecords): Promise<boolean> {
  if (!conductor) {
    return Date.now() - run.time < LAUNCH_MS;
  }
  if (conductor.host === hostname()) {
    return isProcessOf(run.id, conductor.pid);
  }
  const written = steps.flatMap(({ attempts }) =>
    attempts.flatMap(a => [a.order, a.result, a.end])
  );
  return [conductor, ...written].some(record => record && Date.now() - record.time < SILENCE_MS);
}

/** Whether another process has the place that this one was started for, or a later one. */
export function isSuperseded({ conductor }: IRunRecords, number: number): boolean {
  const isOwn = conductor?.host === hostname() && conductor.pid === process.pid;
  return conductor !== null && conductor.number >= number && !isOwn;
}

/** It outlives this process. Two at once do no harm, since each decision is written once. */
export async function startConductor(target: ITarget, run: string, number: number): Promise<void> {
  const store = await target.store();
  const role = ['conduct', run, JSON.stringify(target.address), String(number)];
  const child = await startDetached(target.host, role);
  const record = { host: hostname(), pid: child.pid };
  let isRecorded = false;
  try {
    isRecorded = await writeRecord(store, keys.conductor(run, number), record);
  } finally {
    if (!isRecorded) {
      child.kill();
    }
  }
}
