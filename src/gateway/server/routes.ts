import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import path from 'node:path';
import { unescape } from 'node:querystring';
import type * as z from 'zod';
import { parseOrRefuse, type Problem, SlipwayError, toProblem } from '../../contract/errors';
import {
  HEARTBEAT_MS,
  type LiveEvent,
  type OperationName,
  operations,
  streams
} from '../../contract/operations';
import { fileNameOf } from '../../core/lineage/items';
import { checkJson } from '../../core/text/json';
import { contentOf, fileAmong } from '../artifacts/content';
import { textOf } from '../io/http';
import { SignInPending } from '../kubernetes/sign-in/login';
import { findArtifact } from '../runs/bring';
import { openBlob } from '../stores/blobs';
import { TensorboardRoutes } from '../tensorboards/handlers';
import { sendFile } from './downloads';
import { createHandlers } from './handlers';
import type { Session } from './session';

const STATUS: Record<Problem['code'], number> = {
  invalid: 400,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'no-cluster': 409,
  'no-store': 409,
  internal: 500,
  unreachable: 502,
  asleep: 503,
  'gateway-missing': 503
};

interface IRoute {
  method: string;
  pattern: RegExp;
  answer(input: unknown, response: ServerResponse): Promise<void>;
}

function route<S extends z.ZodType>(
  declared: { method: string; path: string; input: S },
  answer: (input: z.output<S>, response: ServerResponse) => Promise<void>
): IRoute {
  const explain = (fault: string) => `The request is not valid (${fault}).`;
  return {
    method: declared.method,
    pattern: new RegExp(`^/${declared.path.replace(/:(\w+)/g, '(?<$1>[^/]+)')}/?$`),
    answer: (input, response) => answer(parseOrRefuse(declared.input, input, explain), response)
  };
}

export function createListener(session: Session): RequestListener {
  const tensorboards = new TensorboardRoutes(session);
  const handlers = createHandlers(session, tensorboards);
  const routes = [
    ...(Object.keys(operations) as OperationName[]).map(name =>
      route<z.ZodType>(operations[name], async (input, response) =>
        sendJson(response, 200, await patiently(session, input, handlers[name]))
      )
    ),
    route(streams.events, async ({ listener }, response) =>
      sendEvents(session, response, listener)
    ),
    route(streams.file, async ({ id, name, step }, response) => {
      const run = await session.run(id);
      const file = await findArtifact(run, name, step);
      const saveAs = file.type ? `${name}.pkl` : path.basename(name);
      await sendFile(response, saveAs, file.size, await openBlob(run.store, file));
    }),
    route(streams.artifact, async ({ id, file: name }, response) => {
      const found = await session.library().find(id);
      const file = fileAmong(await (await contentOf(found)).files(), found, name);
      await sendFile(response, fileNameOf(found.item, name), file.size, await file.open());
    })
  ];
  const answer = async (request: IncomingMessage, response: ServerResponse) =>
    (await tensorboards.answerPage(request, response)) || dispatch(routes, request, response);
  return (request, response) =>
    void answer(request, response).catch((error: unknown) => {
      const problem = toProblem(error);
      if (response.headersSent) {
        response.destroy();
        return;
      }
      if (problem.code === 'internal') {
        console.error(error);
      }
      sendJson(response, STATUS[problem.code], problem);
    });
}

/**
 * Most requests fail at once while the user is signing in. One that starts something, and so can
 * be repeated by its id, waits.
 */
async function patiently(
  { cluster }: Session,
  input: unknown,
  handle: (input: never) => Promise<unknown>
): Promise<unknown> {
  const { requestId, target } = input as { requestId?: string; target?: string };
  const afterSignIn = (error: unknown) =>
    requestId && error instanceof SignInPending ? error.done : Promise.reject(error);
  if (requestId && target === 'cluster') {
    await cluster.current?.target.client.credentials.options().catch(afterSignIn);
  }
  return handle(input as never).catch(async (error: unknown) => {
    await afterSignIn(error);
    return handle(input as never);
  });
}

async function dispatch(routes: IRoute[], request: IncomingMessage, response: ServerResponse) {
  const body = await textOf(request);
  const url = new URL(`http://gateway${request.url}`);
  const found = routes.find(
    ({ method, pattern }) => method === request.method && pattern.test(url.pathname)
  );
  if (!found) {
    throw new SlipwayError('not-found', `There is no operation ${request.method} ${url.pathname}.`);
  }
  const fields = request.method === 'POST' ? parseBody(body) : Object.fromEntries(url.searchParams);
  const inPath = Object.entries(found.pattern.exec(url.pathname)?.groups ?? {});
  const named = Object.fromEntries(inPath.map(([name, text]) => [name, unescape(text)]));
  await found.answer({ ...fields, ...named }, response);
}

function parseBody(text: string): object {
  checkJson(text, 'The request');
  try {
    return JSON.parse(text || '{}');
  } catch {
    throw new SlipwayError('invalid', 'The request is not valid (its body is not JSON).');
  }
}

function sendJson(response: ServerResponse, status: number, value: unknown): void {
  const body = Buffer.from(JSON.stringify(value));
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': body.length });
  response.end(body);
}

function sendEvents(session: Session, response: ServerResponse, listener?: string): void {
  const send = (event: LiveEvent) => response.write(`data: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send({ type: 'connection', connection: session.cluster.describe() });
  const heartbeat = setInterval(() => send({ type: 'heartbeat' }), HEARTBEAT_MS);
  const stopListening = session.listen(send);
  const stopFollowing = listener ? session.topics.open(listener, send) : null;
  response.on('close', () => {
    stopFollowing?.();
    clearInterval(heartbeat);
    stopListening();
  });
}
