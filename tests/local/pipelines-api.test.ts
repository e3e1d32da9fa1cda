import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../support/notebooks';
import { Ground } from '../support/pipelines-ground';
import { pipelinesScenes } from '../support/pipelines-scenes';
import { callGrpc, recordedServers } from '../support/tape';

describe.each(recordedServers())('as %s was recorded', server => pipelinesScenes(server));

describe('behind a proxy', () => {
  let ground: Ground;
  beforeAll(async () => void (ground = await Ground.open('connecting', 'kfp-2.17.0')));
  afterAll(() => ground.tape.close());
  const NO_FILE = { KF_PIPELINES_SA_TOKEN_PATH: path.join(temporaryFolder(), 'token') };

  async function proxy(listener: http.RequestListener, tls?: https.ServerOptions) {
    const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    return `http${tls ? 's' : ''}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  /** Passes what is under /pipeline to the recording, as Kubeflow's gateway does. */
  function passOn(to: Ground, edit = (text: string) => text): http.RequestListener {
    return async ({ url = '' }, response) => {
      const token = readFileSync(to.env.KF_PIPELINES_SA_TOKEN_PATH!, 'utf8');
      const reply = url.startsWith('/pipeline/')
        ? await fetch(to.env.KF_PIPELINES_ENDPOINT + url.slice('/pipeline'.length), {
            headers: { authorization: `Bearer ${token}` }
          })
        : new Response('<html>The dashboard</html>');
      response.writeHead(reply.status).end(edit(await reply.text()));
    };
  }

  const problemAt = async (endpoint: string, env = {}) =>
    (await ground.gateway({ ...env, KF_PIPELINES_ENDPOINT: endpoint }).connection()).problem;

  test('a private CA is asked for, and then trusted', async () => {
    const folder = temporaryFolder({ 'text.pem': 'no certificate' });
    const [key, cert] = ['key.pem', 'ca.pem'].map(name => path.join(folder, name));
    const request =
      'req -x509 -newkey rsa:2048 -nodes -subj /CN=it -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], {
      stdio: 'pipe'
    });
    const origin = await proxy(passOn(ground), {
      key: readFileSync(key),
      cert: readFileSync(cert)
    });
    const gateway = ground.gateway({ KF_PIPELINES_ENDPOINT: `${origin}/pipeline` });
    const problemWith = async (settings: object) => {
      gateway.set(settings);
      const { problem } = await gateway.connection();
      return problem && `${problem.fault}: ${problem.message}`;
    };
    expect(await problemWith({})).toMatch(/^certificate: .*self.signed.*as the CA/);
    expect(await problemWith({ pipelinesCa: `${cert}x` })).toMatch(/^settings: .*no such file/);
    expect(await problemWith({ pipelinesCa: `${folder}/text.pem` })).toMatch(/no certificate/);
    expect(await problemWith({ pipelinesCa: cert })).toBeNull();
    const pipelinesEndpoint = `${origin.replace('127.0.0.1', 'localhost')}/pipeline`;
    expect(await problemWith({ pipelinesCa: cert, pipelinesEndpoint })).toMatch(
      /^certificate: .*name that it was issued for/
    );
  });

  test('a redirect to a login is not followed, and a cookie gets past it', async () => {
    const reached: unknown[] = [];
    const login = await proxy((request, response) => response.end(`${reached.push(request.url)}`));
    const origin = await proxy((request, response) =>
      request.headers.cookie === 'session=good'
        ? passOn(ground)(request, response)
        : response.writeHead(302, { location: `${login}/dex/auth?state=secret` }).end()
    );
    const gateway = ground.gateway({
      ...NO_FILE,
      KF_PIPELINES_ENDPOINT: `${origin}/_/pipeline/#/runs`
    });
    expect((await gateway.connection()).problem).toMatchObject({
      fault: 'login',
      message: expect.stringContaining(`login page (${login}/dex/auth); sign in`)
    });
    const set = (value: string) =>
      gateway.call('setPipelinesCredential', { kind: 'cookie', value });
    await expect(set('good')).rejects.toThrow('name=value');
    await expect(set('session=old')).rejects.toThrow('in spite of the cookie');
    expect(await set('Cookie: session=good')).toMatchObject({
      state: 'ready',
      credential: 'cookie'
    });
    expect(
      await problemAt(`${origin}/pipeline`, { SLIPWAY_PIPELINES_COOKIE: 'session=good' })
    ).toBeNull();
    expect(reached).toEqual([]);
  });

  test.each([
    [403, {}, '<html><button>Sign in with Dex</button></html>', 'login', 'login page'],
    [200, {}, '<!doctype html><input type="password">', 'login', 'login page'],
    [200, {}, '<html>The dashboard</html>', 'settings', 'ends in /pipeline'],
    [200, {}, '{"status": "ok"}', 'settings', 'is not Kubeflow Pipelines'],
    [404, {}, 'no such page', 'settings', 'is not Kubeflow Pipelines'],
    [
      301,
      { location: 'https://localhost/apis/v2beta1/healthz' },
      '',
      'settings',
      'https://localhost,'
    ],
    [401, {}, 'Jwt is expired', 'expired', 'it has expired'],
    [403, {}, 'RBAC: access denied', 'rejected', 'HTTP 403'],
    [503, {}, 'no healthy upstream', 'unreachable', 'HTTP 503']
  ])('%i %j %s is told as %s', async (status, headers, body, fault, words) => {
    const origin = await proxy((_, response) => response.writeHead(status, headers).end(body));
    expect(await problemAt(origin)).toMatchObject({
      fault,
      message: expect.stringContaining(words)
    });
  });

  test('a refusal that quotes the token does not pass it on', async () => {
    const origin = await proxy(({ headers }, response) =>
      response.writeHead(400).end(`bad header ${headers.authorization}`)
    );
    const problem = await problemAt(origin, { SLIPWAY_PIPELINES_TOKEN: 'very-secret' });
    expect(problem?.message).toContain('bad header Bearer …');
  });

  test('a wrong address is refused by its fault', async () => {
    const plain = ground.env.KF_PIPELINES_ENDPOINT!;
    expect((await problemAt(plain.replace('http', 'https')))?.message).toContain('not speak HTTPS');
    for (const address of [plain.replace('//', '//me:secret@'), 'ftp://localhost', 'http://']) {
      const problem = await problemAt(address);
      expect(problem).toMatchObject({
        fault: 'settings',
        message: expect.stringMatching(/not valid/)
      });
      expect(problem?.message).not.toContain('secret');
    }
  });

  test.each([
    ['2.4.1', 'too-old'],
    ['1.8.5', 'too-old'],
    ['3.0.0', undefined],
    ['unknown', undefined]
  ])('a server that calls itself %s', async (tag, fault) => {
    const origin = await proxy(passOn(ground, text => text.replace('2.17.0', tag)));
    expect((await problemAt(`${origin}/pipeline`))?.fault).toBe(fault);
  });

  test('a port that is not gRPC leaves metrics unknown', async () => {
    const runs = await Ground.open('runs', 'kfp-2.17.0');
    onTestFinished(() => runs.tape.close());
    const { port } = new URL(await proxy((_, response) => response.end()));
    const gateway = runs.gateway({ METADATA_GRPC_SERVICE_PORT: port });
    expect(await gateway.call('pipelineRuns', { search: `study-${runs.tag}` })).toMatchObject({
      items: [{ metrics: null }],
      metadataProblem: { message: expect.stringContaining(`${port} cannot be read`) }
    });
  });

  test("metrics are read over gRPC-Web, with the user's cookie", async () => {
    const runs = await Ground.open('runs', 'kfp-2.17.0');
    onTestFinished(() => runs.tape.close());
    runs.tape.skipToEnd();
    const origin = await proxy(async (request, response) => {
      if (!request.url?.startsWith('/ml_metadata.') || request.headers.cookie !== 'session=good') {
        return passOn(runs)(request, response);
      }
      const behind = `http://127.0.0.1:${runs.env.METADATA_GRPC_SERVICE_PORT}`;
      const { status, message } = await callGrpc(behind, request.url, await buffer(request));
      const trailer = Buffer.from(`grpc-status:${status}\r\n`);
      response.writeHead(200, { 'content-type': 'application/grpc-web+proto' });
      response.end(Buffer.concat([message, Buffer.of(0x80, 0, 0, 0, trailer.length), trailer]));
    });
    const gateway = runs.gateway({
      KF_PIPELINES_ENDPOINT: `${origin}/pipeline`,
      SLIPWAY_PIPELINES_COOKIE: 'session=good',
      METADATA_GRPC_SERVICE_HOST: ''
    });
    expect(await gateway.call('pipelineRuns', { search: `study-${runs.tag}` })).toMatchObject({
      items: [{ metrics: { accuracy: 0.9 } }],
      metadataProblem: null
    });
  });
});
