/** One call with one reply, over gRPC or over gRPC-Web. */

import { type ClientHttp2Session, connect, type IncomingHttpHeaders } from 'node:http2';
import { messageOf } from '../../contract/errors';
import { errorCode } from '../io/files';
import { NETWORK_FAULTS, silence } from '../io/http';

const CONNECT_MS = 3000;
const SILENCE_MS = 15_000;
const IDLE_MS = 30_000;
const HEADER_BYTES = 5;
const TRAILER_FLAG = 0x80;

/** It fails with a plain error that holds only the cause. */
export type Channel = (path: string, request: Uint8Array) => Promise<Uint8Array>;

/** Plain HTTP/2, as ML Metadata is deployed. Calls share one connection, which never keeps the process alive. */
export function grpcChannel(origin: string): Channel {
  let shared: ClientHttp2Session | null = null;
  function open(): ClientHttp2Session {
    const session = connect(origin);
    const timer = setTimeout(() => session.destroy(silence(CONNECT_MS)), CONNECT_MS);
    session.once('remoteSettings', () => clearTimeout(timer));
    session.once('close', () => clearTimeout(timer));
    session.on('error', () => undefined); // each call reports it
    session.setTimeout(IDLE_MS, () => session.close());
    session.unref();
    return session;
  }
  return (path, request) =>
    new Promise<{ body: Buffer; headers: IncomingHttpHeaders }>((resolve, reject) => {
      if (!shared || shared.closed || shared.destroyed) {
        shared = open();
      }
      const session = shared;
      const stream = session.request({
        ':method': 'POST',
        ':path': path,
        'content-type': 'application/grpc',
        te: 'trailers'
      });
      const timer = setTimeout(() => session.destroy(silence(SILENCE_MS)), SILENCE_MS);
      const chunks: Buffer[] = [];
      const headers: IncomingHttpHeaders = {};
      stream.on('response', more => Object.assign(headers, more));
      stream.on('trailers', more => Object.assign(headers, more));
      stream.on('data', (chunk: Buffer) => chunks.push(chunk));
      stream.on('error', (error: Error) => {
        const cause = error.cause ?? error;
        reject(new Error(NETWORK_FAULTS[errorCode(cause) ?? ''] ?? messageOf(cause)));
      });
      stream.on('close', () => {
        clearTimeout(timer);
        resolve({ body: Buffer.concat(chunks), headers });
      });
      stream.end(frame(request));
    }).then(({ body, headers }) => unframe(body, headers));
}

/** `post` sends the bytes as an ordinary HTTP request. */
export function grpcWebChannel(
  post: (
    path: string,
    body: Buffer,
    contentType: string
  ) => Promise<{ status: number; headers: IncomingHttpHeaders; body: Buffer }>
): Channel {
  return async (path, request) => {
    const { status, headers, body } = await post(
      path,
      frame(request),
      'application/grpc-web+proto'
    );
    if (status !== 200) {
      throw new Error(`HTTP ${status}`);
    }
    return unframe(body, headers);
  };
}

function frame(message: Uint8Array): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}

function unframe(body: Buffer, sent: IncomingHttpHeaders): Uint8Array {
  if (!sent['content-type']?.startsWith('application/grpc')) {
    throw new Error('what answers there does not speak gRPC');
  }
  const headers = { ...sent };
  let message: Uint8Array | null = null;
  for (let at = 0; at + HEADER_BYTES <= body.length;) {
    const end = at + HEADER_BYTES + body.readUInt32BE(at + 1);
    const content = body.subarray(at + HEADER_BYTES, end);
    if (body[at] === TRAILER_FLAG) {
      for (const [, name, value] of content.toString().matchAll(/^([\w-]+): ?(.*)$/gm)) {
        headers[name.toLowerCase()] = value;
      }
    } else if (body[at] === 0 && end <= body.length) {
      message = content;
    }
    at = end;
  }
  if (headers['grpc-status'] !== '0' || !message) {
    const said = new URLSearchParams(`m=${headers['grpc-message'] ?? ''}`).get('m');
    throw new Error(said?.slice(0, 200) || 'its reply broke off');
  }
  return message;
}
