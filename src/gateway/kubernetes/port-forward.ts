import { once } from 'node:events';
import http from 'node:http';
import { Duplex } from 'node:stream';
import type WebSocket from 'ws';
import { SlipwayError } from '../../contract/errors';
import type { KubernetesClient } from './client';
import { podSocket } from './pod-socket';

const DATA_CHANNEL = 0;
export const FORWARDING = { keepAlive: true, maxSockets: 16 };

/** An HTTP agent whose connections lead to a port on a pod's own loopback address. */
export class PortForwardAgent extends http.Agent {
  constructor(client: KubernetesClient, pod: string, port: number) {
    super(FORWARDING);
    connectingBy(this, () => forwardPort(client, pod, port));
  }
}

/** Have an agent make its connections with `open`. */
export function connectingBy(agent: http.Agent, open: () => Promise<Duplex>): http.Agent {
  const createConnection = (_: unknown, done: (error: unknown, stream?: Duplex) => void) =>
    void open().then(stream => done(null, stream), done);
  return Object.assign(agent, { createConnection });
}

export function mayForward(client: KubernetesClient): Promise<boolean> {
  // Over a WebSocket it is a GET.
  return client.allows({ verb: 'get', group: '', resource: 'pods', subresource: 'portforward' });
}

export async function forwardPort(
  client: KubernetesClient,
  pod: string,
  port: number
): Promise<Duplex> {
  const query = new URLSearchParams({ ports: String(port) });
  const socket = await podSocket(client, pod, 'portforward', query);
  const stream = toStream(socket);
  await once(socket, 'open').catch((error: Error) => {
    throw error.message.endsWith('403')
      ? new SlipwayError(
          'forbidden',
          `This account may not port-forward to pods in "${client.namespace}", which is the only way to the store from here; ask for that right, or use an S3 store that this machine reaches.`
        )
      : error;
  });
  return stream;
}

function toStream(socket: WebSocket): Duplex {
  const stream = new Duplex({
    read: () => socket.resume(),
    write: (chunk: Buffer, _, done) =>
      socket.send(Buffer.concat([Buffer.of(DATA_CHANNEL), chunk]), done),
    destroy: (error, done) => {
      socket.terminate();
      done(error);
    },
    allowHalfOpen: false
  });
  // Each channel's first message only repeats the port.
  const greeted = new Set<number>();
  socket.on('message', (message: Buffer) => {
    const [channel] = message;
    const data = message.subarray(greeted.has(channel) ? 1 : 3);
    greeted.add(channel);
    if (data.length && channel !== DATA_CHANNEL) {
      // A refusal can arrive with the handshake, before the request has begun to listen.
      setImmediate(() => stream.destroy(new Error(data.toString())));
    } else if (data.length && !stream.push(data)) {
      socket.pause();
    }
  });
  stream.on('error', () => undefined); // the request reports it, if there still is one
  socket.on('close', () => stream.push(null));
  socket.on('error', () => stream.destroy());
  // An agent calls these on the sockets that it keeps.
  const itself = () => stream;
  return Object.assign(stream, {
    setKeepAlive: itself,
    setTimeout: itself,
    ref: itself,
    unref: itself
  });
}
