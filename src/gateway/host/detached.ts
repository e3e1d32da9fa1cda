import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { messageOf, SlipwayError } from '../../contract/errors';
import { hostEnvironment, type IHost } from './host';

/** Start the gateway in one of its roles, as a process that outlives this one. */
export async function startDetached(host: IHost, role: string[]): Promise<ChildProcess> {
  const script = path.join(host.bundled, 'gateway', 'start.cjs');
  const child = spawn(process.execPath, [script, ...role], {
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
  return child;
}
