import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { send, textOf } from './http';

test('does not send a request again after giving up on a reused connection', async () => {
  const seen: unknown[] = [];
  const server = http.createServer((request, response) => {
    seen.push(request.url);
    if (request.url === '/silent') {
      request.socket.on('close', () => server.emit('dropped'));
    } else {
      response.end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(() => {
    agent.destroy();
    server.close();
  });
  const origin = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const ask = async (path: string, silenceMs = 10_000) =>
    textOf((await send(origin, { path, agent, silenceMs, explain: Error })).body);

  await ask('/first');
  const dropped = once(server, 'dropped');
  await expect(ask('/silent', 300)).rejects.toThrow('no answer');
  await dropped;
  await ask('/second');
  await ask('/third');
  expect(seen).toEqual(['/first', '/silent', '/second', '/third']);
});

test("a DELETE's body arrives, and does not spoil the next request", async () => {
  const server = http.createServer((request, response) => void request.pipe(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const origin = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const request = { method: 'DELETE', body: Buffer.from('{}'), silenceMs: 5000, explain: Error };
  expect(await textOf((await send(origin, request)).body)).toBe('{}');
  expect((await send(origin, request)).status).toBe(200);
});
