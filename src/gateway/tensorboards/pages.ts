import { createHash } from 'node:crypto';
import http, {
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse
} from 'node:http';
import { pipeline } from 'node:stream/promises';
import { SlipwayError } from '../../contract/errors';
import { type IReply, send, textOf } from '../io/http';

/** Neither the user's cookies go to TensorBoard, nor any of its own to the user. */
const REQUEST_HEADERS = [
  'accept-encoding',
  'content-length',
  'content-type',
  'x-tensorboard-feature-flags'
];
const REPLY_HEADERS = [
  'cache-control',
  'content-disposition',
  'content-encoding',
  'content-length',
  'content-security-policy',
  'content-type',
  'x-content-type-options'
];
/** Stands in for the browser's storage, until the page is closed. */
const STORAGE = `for (const name of ['localStorage', 'sessionStorage']) {
  try { window[name].length; } catch {
    const kept = new Map();
    Object.defineProperty(window, name, { value: {
      getItem: key => kept.get(key) ?? null,
      setItem: (key, value) => kept.set(key, String(value)),
      removeItem: key => kept.delete(key)
    } });
  }
}`;
/** A large log takes it that long to read. */
const SILENCE_MS = 120_000;

/** One TensorBoard's web server. */
export interface IBoardServer {
  /** Its path ends in a slash. */
  url: URL;
  agent?: http.Agent;
}

export function ask(
  { url, agent }: IBoardServer,
  page: string,
  request?: IncomingMessage
): Promise<IReply> {
  return send(url, {
    agent,
    method: request?.method,
    path: url.pathname + page,
    headers: only(REQUEST_HEADERS, request?.headers),
    body: request?.method === 'POST' ? request : undefined,
    silenceMs: SILENCE_MS,
    explain: fault =>
      new SlipwayError('unreachable', `TensorBoard does not answer (${fault}); open it again.`)
  });
}

/** `page` is the rest of the address, with its query. */
export async function passOn(
  server: IBoardServer,
  page: string,
  request: IncomingMessage,
  response: ServerResponse
): Promise<void> {
  const { status, headers, body } = await ask(server, page, request);
  response.writeHead(status, only(REPLY_HEADERS, headers));
  await pipeline(body, response);
}

/** Its first page, for a frame of another site, where a browser may deny it the storage that it needs. */
export async function passOnForFrame(
  server: IBoardServer,
  page: string,
  response: ServerResponse
): Promise<void> {
  const { status, headers, body } = await ask(server, page);
  const html = (await textOf(body)).replace(
    /^(<!doctype[^>]*>)?/i,
    `$1<script>${STORAGE}</script>`
  );
  const hash = createHash('sha256').update(STORAGE).digest('base64');
  const policy = String(headers['content-security-policy'] ?? '');
  response.writeHead(status, {
    ...only(['content-type'], headers),
    'content-security-policy': policy.replace('script-src', `script-src 'sha256-${hash}'`)
  });
  response.end(html);
}

function only(names: string[], headers: IncomingHttpHeaders = {}): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));
}
