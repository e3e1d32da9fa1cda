import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../tests/support/notebooks';
import { Prometheus } from './client';
import { findEndpoint } from './endpoint';

const UNSET = { prometheusUrl: '', prometheusCa: '', prometheusTokenFile: '' };
const endpointAt = (url: string, settings = {}) =>
  findEndpoint({ ...UNSET, ...settings }, { SLIPWAY_PROMETHEUS_URL: url });

/** What may stand before Prometheus, or in its place. */
async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const reply =
  (status: number, body = '', headers = {}): RequestListener =>
  (_, response) =>
    response.writeHead(status, headers).end(body);

test.each<[string, RequestListener, string, RegExp]>([
  ['a refusal', reply(403), 'forbidden', /HTTP 403.*token file/],
  ['a login', reply(302, '', { location: '/dex/auth?state=1' }), 'forbidden', /a login page/],
  ['a move', reply(308, '', { location: '/new/api/v1/query?a' }), 'invalid', /moved to \S+\/new;/],
  ['a page', reply(200, '<html>', { 'content-type': 'text/html' }), 'invalid', /200, text\/html/],
  ['other JSON', reply(200, '{"status": "success"}'), 'invalid', /not answer as Prometheus/],
  ['a proxy with nothing behind it', reply(503), 'unreachable', /not available \(HTTP 503\)/],
  [
    'a query that is too large',
    reply(422, '{"status": "error", "error": "too many samples"}'),
    'unreachable',
    /\(too many samples\); choose a shorter period/
  ],
  ['a flood', reply(200, ' '.repeat(9 << 20)), 'invalid', /more than 8 MiB/]
])('%s is told as that', async (_, listener, code, message) => {
  const prometheus = new Prometheus((await endpointAt(await serve(listener)))!);
  await expect(prometheus.instant('up')).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message)
  });
});

test.each<[string, RequestListener]>([
  ['silence', () => undefined],
  [
    'an answer that drips for ever',
    (_, response) => {
      const dripping = setInterval(() => response.write(' '), 20);
      response.on('close', () => clearInterval(dripping));
    }
  ]
])('%s ends at the deadline', async (_, listener) => {
  const prometheus = new Prometheus((await endpointAt(await serve(listener)))!, 200);
  await expect(prometheus.instant('up')).rejects.toThrow('(no answer within 0.2 s)');
});

test('no credential is sent unless one is named, and a token file is read anew', async () => {
  const seen: unknown[] = [];
  const url = await serve((request, response) => {
    seen.push(request.headers.authorization);
    response.end('{"status": "success", "data": {"result": []}}');
  });
  await new Prometheus((await endpointAt(url))!).instant('up');
  const prometheusTokenFile = path.join(temporaryFolder({ token: 'first\r\n' }), 'token');
  const prometheus = new Prometheus((await endpointAt(url, { prometheusTokenFile }))!);
  await prometheus.instant('up');
  writeFileSync(prometheusTokenFile, 'Bearer second');
  await prometheus.instant('up');
  writeFileSync(prometheusTokenFile, 'two\nlines');
  await expect(prometheus.instant('up')).rejects.toThrow('it holds more than one token');
  expect(seen).toEqual([undefined, 'Bearer first', 'Bearer second']);
});

test.each([
  [' http://p.invalid:9090/ \n', 'http://p.invalid:9090'],
  ['https://u:100%@p.invalid/a/b/api/v1/', 'https://p.invalid/a/b'],
  ['http://p.invalid/graph?g0.expr=up', 'http://p.invalid'],
  ['  ', undefined]
])('%j is the address %s', async (text, address) => {
  expect((await endpointAt(text))?.address).toBe(address);
});

test('the setting comes before the variable', async () => {
  const endpoint = await endpointAt('http://a.invalid', { prometheusUrl: 'http://b.invalid' });
  expect(endpoint?.address).toBe('http://b.invalid');
});

test.each([
  'u:secret@p.invalid:9090',
  'ftp://u:secret@p.invalid',
  'http://u:12/secret@p.invalid',
  'http://u:secret@p .invalid'
])('%s is refused without being repeated', async text => {
  await expect(endpointAt(text)).rejects.toMatchObject({
    code: 'invalid',
    message: expect.not.stringContaining('secret')
  });
});
