import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { IHost } from '../host/host';
import { createListener } from './routes';
import { Session } from './session';

/** Answer the Jupyter server's proxy on a private socket, for as long as that server lives. */
export async function serve(host: IHost, socket: string, root: string): Promise<void> {
  // On a large machine V8 would let garbage grow to four times what the watches hold.
  setFlagsFromString('--heap-growing-percent=30');
  const session = new Session(host, root);
  await session.cluster.restore();
  const server = createServer({ requestTimeout: 0 }, createListener(session));
  await once(server.listen(socket), 'listening');
  process.stdin.resume().on('close', () => {
    rmSync(path.dirname(socket), { recursive: true, force: true });
    process.exit(0);
  });
  process.stdout.write('ready\n');
}
