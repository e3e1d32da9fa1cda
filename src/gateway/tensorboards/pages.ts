import http, {
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse
} from 'node:http';
import { pipeline } from 'node:stream/promises';
import { SlipwayError } from '../../contract/errors';
import { type IReply, send } from '../io/http';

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

function only(names: string[], headers: IncomingHttpHeaders = {}): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));
}
