import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { hostname } from 'node:os';
import path from 'node:path';
import { messageOf, SlipwayError } from '../../contract/errors';
import { LAUNCH_MS } from '../../core/runs/attempt';
import type { IRunRecords } from '../../core/runs/state';
import { keys } from '../../core/store/layout';
import { hostEnvironment } from '../host/host';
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

/** It outlives this process. Two at once do no harm, since each decision is written once. */
export async function startConductor(target: ITarget, run: string, number: number): Promise<void> {
  const { host, address } = target;
  const script = path.join(host.bundled, 'gateway', 'start.cjs');
  const child = spawn(process.execPath, [script, 'conduct', run, JSON.stringify(address)], {
    env: hostEnvironment(host),
    stdio: 'ignore',
    detached: true
  });
  child.unref();
  await once(child, 'spawn').catch((error: unknown) => {
    throw new SlipwayError(
      'invalid',
      `The run cannot be started (${messageOf(error)}); check that Node.js is still installed.`
    );
  });
  const record = { host: hostname(), pid: child.pid };
  if (!(await writeRecord(await target.store(), keys.conductor(run, number), record))) {
    child.kill();
  }
}
