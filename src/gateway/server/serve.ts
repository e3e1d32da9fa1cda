import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type { Problem } from '../../contract/errors';
import type { IHost } from '../host/host';
import { sha256 } from '../io/files';
import { createListener } from './routes';
import { Session } from './session';

/** In place of a socket's path, where the proxy cannot use one. */
const NO_SOCKET = 'tcp';

/** Answer the Jupyter server's proxy, and nobody else, for as long as that server lives. */
export async function serve(host: IHost, socket: string, root: string): Promise<void> {
  // On a large machine V8 would let garbage grow to four times what the watches hold.
  setFlagsFromString('--heap-growing-percent=30');
  const session = new Session(host, root);
  await session.cluster.restore();
  const listener = createListener(session);
  const hasSocket = socket !== NO_SOCKET && (await onSocket(socket, listener));
  process.stdin.resume().on('close', () => {
    if (socket !== NO_SOCKET) {
      rmSync(path.dirname(socket), { recursive: true, force: true });
    }
    process.exit(0);
  });
  process.stdout.write(hasSocket ? 'ready\n' : `ready ${await onLoopback(listener)}\n`);
}

/** False on a file system that has no sockets. */
function onSocket(socket: string, listener: RequestListener): Promise<boolean> {
  const server = createServer({ requestTimeout: 0 }, listener);
  return once(server.listen(socket), 'listening').then(
    () => true,
    () => false
  );
}

/** Any user of this machine can connect, so a request must bring the key. Gives port and key. */
async function onLoopback(listener: RequestListener): Promise<string> {
  const key = randomBytes(32).toString('hex');
  const digest = (text = '') => Buffer.from(sha256(text));
  const refusal: Problem = {
    code: 'forbidden',
    message: "Slipway's gateway answers only its own Jupyter server; use that server's address."
  };
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    if (timingSafeEqual(digest(request.headers.authorization), digest(`Bearer ${key}`))) {
      listener(request, response);
    } else {
      response.writeHead(403, { 'content-type': 'application/json', connection: 'close' });
      response.end(JSON.stringify(refusal));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `${(server.address() as AddressInfo).port} ${key}`;
}
