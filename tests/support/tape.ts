import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import type { AddressInfo, Server } from 'node:net';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { sha256 } from '../../src/gateway/io/files';
import { send } from '../../src/gateway/io/http';
import { REPOSITORY } from './project';

const FOLDER = path.join(REPOSITORY, 'tests', 'recordings', 'pipelines');
/** They are long, and nothing that browses reads them. */
const LEFT_OUT = new Set(
  `managedFields templates storedTemplates arguments podSpecPatch taskResultsCompletionStatus
   deploymentSpec outputDefinitions containers initContainers tolerations conditions containerStatuses
   initContainerStatuses artifactRepositoryRef ownerReferences error_details details`.split(/\s+/)
);

interface IExchange {
  /** The service, who asked, and what. */
  request: string;
  status: number;
  type: string;
  json?: unknown;
  text?: string;
  base64?: string;
}

/** Where a service really is. Null in a replay. */
export type Upstream = {
  url: string;
  options?: () => Promise<http.RequestOptions & { headers: object }>;
} | null;

export function recordedServers(): string[] {
  return readdirSync(FOLDER);
}

/**
 * Stands between the gateway and real servers and notes their replies, or gives those replies again.
 * It makes up nothing: a request that was never recorded fails the test.
 */
export class Tape {
  /** Requests that had no recorded reply. */
  readonly unknown: string[] = [];
  private readonly values: Record<string, unknown> = {};
  private readonly exchanges: IExchange[] = [];
  private readonly used = new Set<IExchange>();
  private readonly names = new Map<string, string>();
  private readonly closers: (() => void)[] = [];

  /** Without a server's name it is live. */
  constructor(
    private readonly scene: string,
    private readonly server?: string
  ) {
    if (server) {
      const lines = readFileSync(Tape.file(server, scene), 'utf8').trim().split('\n');
      [this.values, ...this.exchanges] = lines.map(line => JSON.parse(line));
    }
  }

  private static file(server: string, scene: string): string {
    return path.join(FOLDER, server, `${scene}.jsonl`);
  }

  get isLive(): boolean {
    return !this.server;
  }

  /** Set-up that only a live run does. A replay gets what it returned. */
  async live<T>(name: string, make: () => T | Promise<T>): Promise<T> {
    if (this.isLive) {
      this.values[name] = await make();
    }
    return this.values[name] as T;
  }

  /** Only a token's audience and end are kept, and requests are told apart by its name. */
  async token(name: string, make: () => string | Promise<string>): Promise<string> {
    const real = this.isLive ? await make() : null;
    const claims = await this.live(`token ${name}`, () => {
      const { aud, exp } = JSON.parse(Buffer.from(real!.split('.')[1], 'base64url').toString());
      return { aud, ...(exp * 1000 < Date.now() && { exp }) };
    });
    const token =
      real ?? `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.${sha256(name)}`;
    return this.name(name, token);
  }

  name(name: string, token: string): string {
    this.names.set(`Bearer ${token}`, name);
    return token;
  }

  /** Returns the origin to use in the service's place. */
  http(service: string, upstream: Upstream): Promise<string> {
    const server = http.createServer(async (request, response) => {
      const body = await buffer(request);
      const { method, url: route = '', headers } = request;
      const who = this.names.get(headers.authorization ?? '');
      // An upload has a random boundary, and the IR in a body is cut short here.
      const isKeyed = body.length && !headers['content-type']?.startsWith('multipart');
      const what = isKeyed && sha256(JSON.stringify(slim(body.toString()))).slice(0, 8);
      const key = [service, who && `as ${who}`, method, route, what].filter(Boolean).join(' ');
      const exchange = await this.exchange(key, async () => {
        const options = await upstream!.options?.();
        const url = new URL(upstream!.url);
        const reply = await send(url, {
          ...options,
          method,
          path: route,
          // S3 signs the host that it was asked at.
          headers: options ? { ...headers, host: url.host, ...options.headers } : headers,
          body,
          silenceMs: 60_000,
          explain: fault => new Error(fault)
        });
        const [type = '', bytes] = [reply.headers['content-type'], await buffer(reply.body)];
        const text = bytes.toString();
        const content = text.startsWith('{') ? { json: JSON.parse(text) } : { text };
        return { status: reply.status, type, ...content };
      });
      response.writeHead(exchange.status, { 'content-type': exchange.type });
      response.end(exchange.text ?? JSON.stringify(exchange.json));
    });
    return this.listen(server, () => server.closeAllConnections());
  }

  grpc(service: string, upstream: Upstream): Promise<string> {
    const sessions: http2.Http2Session[] = [];
    const server = http2.createServer().on('session', session => sessions.push(session));
    server.on('stream', async (stream: http2.ServerHttp2Stream, headers) => {
      const body = await buffer(stream);
      const key = `${service} ${headers[':path']} ${body.toString('base64')}`;
      const exchange = await this.exchange(key, async () => {
        const { status, message } = await callGrpc(upstream!.url, headers[':path']!, body);
        return { status, type: 'application/grpc', base64: message.toString('base64') };
      });
      stream.respond({ 'content-type': exchange.type }, { waitForTrailers: true });
      stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': exchange.status }));
      stream.end(Buffer.from(exchange.base64 ?? '', 'base64'));
    });
    return this.listen(server, () => sessions.forEach(session => session.destroy()));
  }

  /** Writes the recording, if SLIPWAY_RECORD names the server. */
  keep(): void {
    const server = process.env.SLIPWAY_RECORD;
    if (this.isLive && server) {
      // A reply that only repeats itself to the end is kept once.
      const differs = (exchange: IExchange, index: number) => {
        const same = (other: IExchange) => other.request === exchange.request;
        const before = this.exchanges.slice(0, index).findLast(same);
        return this.exchanges
          .slice(index)
          .some(later => same(later) && !isDeepStrictEqual(later, before));
      };
      const lines = [this.values, ...this.exchanges.filter(differs)].map(line =>
        slim(JSON.stringify(line))
      );
      mkdirSync(path.join(FOLDER, server), { recursive: true });
      writeFileSync(
        Tape.file(server, this.scene),
        lines.map(line => `${JSON.stringify(line)}\n`).join('')
      );
    }
  }

  /** From now on each request gets its last reply. */
  skipToEnd(): void {
    this.exchanges.forEach(exchange => this.used.add(exchange));
  }

  close(): void {
    this.closers.forEach(close => close());
  }

  /** A request's replies come in their recorded order, and the last one stays. */
  private async exchange(
    request: string,
    ask: () => Promise<Omit<IExchange, 'request'>>
  ): Promise<IExchange> {
    if (this.isLive) {
      const exchange = { request, ...(await ask()) };
      this.exchanges.push(exchange);
      return exchange;
    }
    const same = this.exchanges.filter(exchange => exchange.request === request);
    const exchange = same.find(candidate => !this.used.has(candidate)) ?? same.at(-1);
    if (!exchange) {
      this.unknown.push(request);
      return { request, status: 502, type: 'text/plain', text: 'not recorded' };
    }
    this.used.add(exchange);
    return exchange;
  }

  private async listen(server: Server, drop: () => void): Promise<string> {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.closers.push(drop, () => server.close());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }
}

/** `body` and `message` have gRPC's frame. */
export async function callGrpc(origin: string, method: string, body: Buffer) {
  const session = http2.connect(origin);
  const headers = { ':method': 'POST', ':path': method, 'content-type': 'application/grpc' };
  const stream = session.request({ ...headers, te: 'trailers' });
  const said: http2.IncomingHttpHeaders = {};
  stream.on('response', more => Object.assign(said, more));
  stream.on('trailers', more => Object.assign(said, more));
  const message = await buffer(stream.end(body)).finally(() => session.close());
  return { status: Number(said['grpc-status']), message };
}

function slim(json: string): unknown {
  const only = (fields: string) => (node: object) =>
    JSON.parse(JSON.stringify(node, fields.split(' ')));
  return JSON.parse(json, (key, value) => {
    if (key === 'task_details') {
      return value.map(only('display_name state start_time end_time'));
    }
    if (key === 'nodes') {
      const node = only('name type phase message finishedAt');
      return Object.fromEntries(Object.keys(value).map(id => [id, node(value[id])]));
    }
    return LEFT_OUT.has(key) ? undefined : value;
  });
}
