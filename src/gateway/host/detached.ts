import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { messageOf, SlipwayError } from '../../contract/errors';
import { logins } from '../kubernetes/sign-in/logins';
import { hostEnvironment, type IHost } from './host';

/** The last argument of a process that finds its starter's logins on standard input. */
export const WITH_LOGINS = '--with-logins';

/** Start the gateway in one of its roles, as a process that outlives this one. */
export async function startDetached(host: IHost, role: string[]): Promise<ChildProcess> {
  const script = path.join(host.bundled, 'gateway', 'start.cjs');
  const handover = logins.handOver();
  const child = spawn(process.execPath, [script, ...role, ...(handover ? [WITH_LOGINS] : [])], {
    env: hostEnvironment(host),
    stdio: [handover ? 'pipe' : 'ignore', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true
  });
  child.unref();
  await once(child, 'spawn').catch((error: unknown) => {
    throw new SlipwayError(
      'invalid',
      `The run cannot be started (${messageOf(error)}); check that Node.js is still installed.`
    );
  });
  const { stdin } = child;
  await (stdin && new Promise<void>(done => stdin.on('error', () => done()).end(handover, done)));
  return child;
}
