import http from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { messageOf, SlipwayError } from '../../contract/errors';
import { errorCode } from './files';

export type Chunks = AsyncIterable<Buffer>;

export interface IReply {
  status: number;
  headers: http.IncomingHttpHeaders;
  /** Must be read, or the connection stays taken. */
  body: Chunks;
}

export interface IRequest extends https.RequestOptions {
  body?: Buffer | Chunks;
  /** How long the other side may stay silent, before the reply and within it. */
  silenceMs: number;
  /** Makes the user's error of a network fault, before the reply or within it. */
  explain(fault: string): Error;
}

/** An HTTP request with a deadline on silence, which Node's own clients lack. */
export function send(origin: URL, whole: IRequest): Promise<IReply> {
  const { body, silenceMs, explain, ...options } = whole;
  return new Promise((resolve, reject) => {
    const request = (origin.protocol === 'https:' ? https : http).request(origin, options);
    const timer = setTimeout(() => {
      reject(explained(silence(silenceMs), explain));
      // Without a cause this would look like a reset, and the request be sent again.
      request.destroy(silence(silenceMs));
    }, silenceMs);
    if (Buffer.isBuffer(body)) {
      // Node leaves a DELETE's body unframed, and the server takes it for the next request.
      request.setHeader('content-length', body.length);
    }
    let answered = false;
    request.on('response', response => {
      answered = true;
      clearTimeout(timer);
      const { statusCode = 0, headers } = response;
      resolve({ status: statusCode, headers, body: watchful(response, whole) });
    });
    request.on('error', error => {
      clearTimeout(timer);
      // The server may close an idle connection just as it is used again.
      const stale = request.reusedSocket && errorCode(error) === 'ECONNRESET' && !answered;
      if (stale && (!body || Buffer.isBuffer(body))) {
        resolve(send(origin, whole));
      } else {
        reject(explained(error, explain));
      }
    });
    if (!body || (Buffer.isBuffer(body) && body.length <= SLICE_BYTES)) {
      request.end(body);
    } else {
      const source = Readable.from(Buffer.isBuffer(body) ? slices(body) : body);
      source.on('error', error => request.destroy(error));
      source.pipe(request);
      source.on('data', () => answered || timer.refresh());
    }
  });
}

/** A large body goes out in pieces, so that a slow link is not taken for a silent one. */
const SLICE_BYTES = 1 << 18;

function* slices(body: Buffer): Iterable<Buffer> {
  for (let start = 0; start < body.length; start += SLICE_BYTES) {
    yield body.subarray(start, start + SLICE_BYTES);
  }
}

async function* watchful(response: http.IncomingMessage, { silenceMs, explain }: IRequest): Chunks {
  const arm = () => setTimeout(() => response.destroy(silence(silenceMs)), silenceMs);
  let timer = arm();
  try {
    for await (const chunk of response) {
      clearTimeout(timer);
      yield chunk as Buffer;
      timer = arm();
    }
  } catch (error) {
    throw explained(error, explain);
  } finally {
    clearTimeout(timer);
  }
}

export function silence(milliseconds: number): Error {
  return new Error(`no answer within ${milliseconds / 1000} s`);
}

export async function textOf(chunks: Chunks): Promise<string> {
  return (await buffer(chunks)).toString();
}

/** At most the first `length` bytes of a stream, which is then closed. */
export async function startOf(stream: Chunks, length: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= length) {
      break;
    }
  }
  return Buffer.concat(chunks, Math.min(size, length));
}

/** Split bytes at line feeds. Each line comes with its own; a last one without is dropped. */
export async function* linesOf(chunks: Chunks): Chunks {
  let pieces: Buffer[] = [];
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, start)) {
      yield Buffer.concat([...pieces, chunk.subarray(start, end + 1)]);
      pieces = [];
      start = end + 1;
    }
    pieces.push(chunk.subarray(start));
  }
}

/** Pieces of exactly this size, and a last one with the rest. Each is overwritten by the next. */
export async function* inPieces(chunks: Chunks, bytes: number): Chunks {
  const piece = Buffer.allocUnsafe(bytes);
  let filled = 0;
  for await (const chunk of chunks) {
    for (let taken = 0; taken < chunk.length;) {
      const copied = chunk.copy(piece, filled, taken);
      taken += copied;
      filled += copied;
      if (filled === bytes) {
        yield piece;
        filled = 0;
      }
    }
  }
  if (filled) {
    yield piece.subarray(0, filled);
  }
}

export const NETWORK_FAULTS: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'connection reset',
  ENOTFOUND: 'unknown host',
  EAI_AGAIN: 'unknown host',
  ENETUNREACH: 'no route to it',
  EHOSTUNREACH: 'no route to it'
};

/** The fault of an https address at which a server answers in plain HTTP. */
export const NO_HTTPS = 'it does not speak HTTPS';

function explained(error: unknown, explain: IRequest['explain']): Error {
  if (error instanceof SlipwayError) {
    return error;
  }
  const fault = NETWORK_FAULTS[errorCode(error) ?? ''] ?? messageOf(error).trim();
  return explain(/wrong version number|packet length too long/.test(fault) ? NO_HTTPS : fault);
}

/** What to say of a `fault` on the way to a service whose address the user gave in `source`. */
export function describeFault(
  service: string,
  { address, source }: { address: string; source: string },
  fault: string
): { kind: 'certificate' | 'settings' | 'unreachable'; message: string } {
  if (fault === NO_HTTPS) {
    const message = `${address} does not speak HTTPS; begin the address in ${source} with http://.`;
    return { kind: 'settings', message };
  }
  if (/certificate|altnames/i.test(fault)) {
    const fix = /altnames/.test(fault)
      ? `use the name that it was issued for in ${source}`
      : /expired|not yet valid/.test(fault)
        ? "check this machine's clock, or ask an admin to renew it"
        : "name its authority's PEM file as the CA in Slipway's settings";
    const message = `The certificate of ${service} at ${address} is not trusted (${fault.split(/[:;] /)[0]}); ${fix}.`;
    return { kind: 'certificate', message };
  }
  const message = `${service} at ${address} cannot be reached (${fault}); check the network, or the address in ${source}.`;
  return { kind: 'unreachable', message };
}
