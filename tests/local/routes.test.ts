import { existsSync, symlinkSync } from 'node:fs';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import path from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../src/contract/limits';
import { operations, streams } from '../../src/contract/operations';
import { Jupyter, TOKEN } from '../support/jupyter';
import { type CellSpec, notebook, waitFor } from '../support/notebooks';
import { Project, VENV } from '../support/project';

const ROUTES = [...Object.values(operations), ...Object.values(streams)].map(
  ({ method, path }) => ({
    method,
    route: path.replace('jobs/:kind', 'jobs/job').replace(':kind', 'volume').replace(/:\w+/g, 'x')
  })
);
const ON_A_CLUSTER = [
  ...['mountables', 'training', 'jobs', 'pipelines', 'schedules', 'dashboard', 'resources'],
  ...[
    'workspace',
    'tunings',
    'models',
    'tensorboards',
    'servers',
    'volumes',
    'storage-classes',
    'sharing'
  ]
];
const project = new Project({
  '../outside/secret.txt': 'outside',
  '../outside/n.ipynb': notebook(['1'])
});
let jupyter: Jupyter;
beforeAll(async () => void (jupyter = await Jupyter.start(project)));
afterAll(() => jupyter.stop());

const request = (cells: CellSpec[], at = 'n.ipynb') => ({
  requestId: crypto.randomUUID(),
  path: at,
  notebook: notebook(cells)
});
const stateOf = async (id: string) => (await jupyter.call('GET', `runs/${id}`)).state;

async function completed(cells: CellSpec[], at?: string): Promise<string> {
  const { id } = await jupyter.call('POST', 'runs', request(cells, at));
  await expect.poll(() => stateOf(id)).toBe('succeeded');
  return id;
}

test('the examples are copied beside other files, and replace none', async () => {
  project.write({ 'slipway-examples/features.py': 'mine' });
  const copy = (name: string, folder = '') => jupyter.call('POST', `examples/${name}`, { folder });
  const expected = { path: 'slipway-examples/hybrid.ipynb' };
  expect([await copy('hybrid'), await copy('hybrid', 'slipway-examples')]).toEqual([
    expected,
    expected
  ]);
  expect(project.read('slipway-examples/features.py')).toBe('mine');
  expect(project.read('slipway-examples/data/houses.csv')).toContain('price_k');
  await expect(copy('features')).rejects.toThrow(/404.*choose house-prices, hybrid, train-pytorch/);
  await expect(copy('hybrid', '..')).rejects.toThrow(/outside/);
});

test('a notebook that is kept off the disk runs with the files that its kernel has', async () => {
  // Jupyter starts such a kernel in the nearest folder above that exists.
  project.write({ 'on-disk/table.csv': 'rows' });
  const cells = ['assert open("table.csv").read() == "rows"'];
  await completed(cells, 'on-disk/unsaved.ipynb');
  await completed(cells, 'on-disk/in/a/bucket.ipynb');
});

describe('access', () => {
  test.each(ROUTES)('$method $route needs authentication', async ({ method, route }) => {
    const headers = { cookie: '_xsrf=x', 'x-xsrftoken': 'x' };
    expect((await fetch(`${jupyter.url}slipway/v1/${route}`, { method, headers })).status).toBe(
      403
    );
  });

  test('with a cookie, every write needs the XSRF token', async () => {
    const login = await fetch(`${jupyter.url}lab?token=${TOKEN}`, { redirect: 'manual' });
    const cookie = [
      ...login.headers
        .getSetCookie()
        .map(line => line.split(';')[0])
        .filter(pair => !pair.startsWith('_xsrf')),
      '_xsrf=abcd'
    ].join('; ');
    const send = (method: string, route: string, headers = {}) =>
      fetch(`${jupyter.url}slipway/v1/${route}`, { method, headers: { cookie, ...headers } });
    for (const { method, route } of ROUTES.filter(({ method }) => method !== 'GET')) {
      expect([route, (await send(method, route)).status]).toEqual([route, 403]);
    }
    expect((await send('POST', 'wake', { 'x-xsrftoken': 'abcd' })).status).toBe(200);
  });

  test('GET changes nothing', async () => {
    const own = new Project({ 'n.ipynb': notebook(['open("a", "w").close()']) });
    const server = await Jupyter.start(own);
    onTestFinished(() => server.stop());
    const id = await own.detach('n.ipynb');
    await expect
      .poll(() => own.stored().filter(file => /result.json|scratch/.test(file)))
      .toEqual([expect.stringContaining('result.json')]);
    const before = own.stored();
    for (const { route } of ROUTES.filter(({ method }) => method === 'GET')) {
      const needsCluster =
        ON_A_CLUSTER.includes(route.split('/')[0]) && !route.startsWith('resources/server');
      const query = needsCluster ? 'step=a&resource=cpu' : 'name=a';
      const response = await server.fetch(
        'GET',
        `${route.replace('runs/x', `runs/${id}`).replace('artifacts/x', `artifacts/${id}.n.1.0.0`)}?${query}`
      );
      const needsKernel = route === 'runs/x/cells';
      const status = needsCluster || needsKernel ? 409 : route === 'savings/x' ? 404 : 200;
      expect([route, response.status]).toEqual([route, status]);
      await response.body?.cancel();
    }
    expect(own.stored()).toEqual(before);
  });

  test('no path leaves the root', async () => {
    symlinkSync(path.join(project.top, 'outside'), path.join(project.folder, 'link'));
    for (const escape of ['../outside/n.ipynb', 'a/../../outside/n.ipynb', 'link/n.ipynb']) {
      expect(
        (await jupyter.fetch('POST', 'runs', { requestId: escape, path: escape })).status
      ).toBe(403);
    }
    const reading = request([
      'open("../outside/secret.txt"); open("link/secret.txt"); os.listdir("..")'
    ]);
    expect((await jupyter.call('POST', 'plan', reading)).files.count).toBe(0);

    // The name is computed, so that in the run it is a plain folder and not the link.
    const id = await completed([
      'import os\nd = "knil"[::-1]\nos.mkdir(d)\nfor name in ("../escaped", d + "/escaped"): open(name, "w").close()'
    ]);
    const { brought, refused } = await jupyter.call('POST', `runs/${id}/bring`);
    expect([brought, refused.length]).toEqual([[], 2]);
    expect(
      ['escaped', 'outside/escaped'].filter(name => existsSync(path.join(project.top, name)))
    ).toEqual([]);
    expect((await jupyter.fetch('GET', 'runs/..%2F..%2Fx')).status).toBe(400);
    expect((await jupyter.fetch('GET', `runs/${id}/file?name=../../run.json`)).status).toBe(404);
  });
});

describe('runs', () => {
  test('a repeated request makes one run, across a restart of the gateway too', async () => {
    const counter = path.join(project.top, 'count');
    const repeated = request([`open(${JSON.stringify(counter)}, "a").write("x")`], 'once.ipynb');
    const replies = await Promise.all([1, 2, 3].map(() => jupyter.call('POST', 'runs', repeated)));
    process.kill(jupyter.gatewayPid(), 'SIGKILL');
    await expect
      .poll(() => jupyter.call('POST', 'runs', repeated))
      .toMatchObject({ id: replies[0].id, state: 'succeeded' });
    expect((await jupyter.call('GET', 'runs?search=once')).runs).toHaveLength(1);
    expect(project.read(counter)).toBe('x');
  });

  test('go on when the gateway and the server die, and are found again', async () => {
    const { id } = await jupyter.call(
      'POST',
      'runs',
      request([waitFor(path.join(project.top, 'go')), 'print("survived")'])
    );
    await expect.poll(() => stateOf(id)).toBe('running');
    const gateway = jupyter.gatewayPid();
    await jupyter.stop('SIGKILL');
    await expect
      .poll(
        async () => (await project.start('ps', ['-o', 'args=', '-p', String(gateway)]).done).stdout
      )
      .not.toContain('serve');
    await jupyter.launch();
    expect((await jupyter.call('GET', 'runs')).runs[0]).toMatchObject({ id, state: 'running' });
    expect((await jupyter.fetch('DELETE', `runs/${id}`)).status).toBe(409);
    project.write({ '../go': '' });
    await expect.poll(() => stateOf(id)).toBe('succeeded');
    expect(
      (await jupyter.call('GET', `runs/${id}/log`)).entries
        .map((entry: { text: string }) => entry.text)
        .join('')
    ).toBe('survived\n');
  });

  test('no file is brought until every conflict is decided', async () => {
    project.write({ 'sub/mine.txt': 'mine', 'sub/theirs.txt': 'mine', 'sub/same.txt': 'new' });
    const id = await completed(
      [
        'for n in "mine theirs same fresh".split():\n    with open(f"{n}.txt", "w") as f: f.write("new")'
      ],
      'sub/n.ipynb'
    );
    expect(await jupyter.call('POST', `runs/${id}/bring`)).toMatchObject({
      brought: [],
      conflicts: ['mine.txt', 'theirs.txt']
    });
    expect(
      await jupyter.call('POST', `runs/${id}/bring`, {
        replace: ['theirs.txt'],
        skip: ['mine.txt']
      })
    ).toEqual({
      folder: 'sub',
      brought: ['fresh.txt', 'theirs.txt'],
      identical: ['same.txt'],
      conflicts: [],
      refused: []
    });
    expect(['mine', 'theirs', 'fresh'].map(name => project.read(`sub/${name}.txt`))).toEqual([
      'mine',
      'new',
      'new'
    ]);
  });

  test('files of a notebook whose folder is gone land in a folder named after the run', async () => {
    const id = await completed(['open("f.txt", "w").write("x")'], 'renamed/n.ipynb');
    expect(await jupyter.call('POST', `runs/${id}/bring`)).toMatchObject({ folder: id });
    expect(project.read(`${id}/f.txt`)).toBe('x');
  });

  test('a deleted run leaves no record, and the same run made again is whole', async () => {
    const id = await completed(['open("f", "w").write("x")']);
    const again = await jupyter.call('POST', `runs/${id}/again`, { requestId: 'again' });
    await jupyter.call('DELETE', `runs/${id}`);
    expect(project.stored().filter(file => file.includes(id))).toEqual([]);
    await expect.poll(() => stateOf(again.id)).toBe('succeeded');
    expect(await (await jupyter.fetch('GET', `runs/${again.id}/file?name=f`)).text()).toBe('x');
  });
});

test('no kubeconfig context is contacted until it is chosen', async () => {
  let contacts = 0;
  const listener = createServer(socket => void ((contacts += 1), socket.destroy())).listen(
    0,
    '127.0.0.1'
  );
  onTestFinished(() => void listener.close());
  await once(listener, 'listening');
  const server = `https://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const config = `current-context: prod\nclusters: [{name: c, cluster: {server: "${server}"}}]\ncontexts: [{name: prod, context: {cluster: c, namespace: team}}]`;
  const own = new Project({ '../home/.kube/config': config });
  const lab = await Jupyter.start(own);
  onTestFinished(() => lab.stop());

  expect(await lab.call('POST', 'wake')).toMatchObject({
    state: 'none',
    contexts: [{ context: 'prod', namespace: 'team', server }]
  });
  await Promise.all([
    lab.call('GET', 'runs'),
    lab.call('POST', 'doctor'),
    own.output('doctor'),
    own.output('runs')
  ]);
  expect((await lab.fetch('POST', 'runs', { ...request(['1']), target: 'cluster' })).status).toBe(
    409
  );
  expect(contacts).toBe(0);

  await expect(
    lab.call('POST', 'connection', { context: 'prod', namespace: 'team' })
  ).rejects.toThrow('cannot be reached');
  expect([contacts > 0, (await lab.call('GET', 'connection')).state]).toEqual([true, 'none']);
});

test('without Node, a route says so', async () => {
  const lab = await Jupyter.start(new Project({}, { PATH: path.join(VENV, 'bin') }));
  onTestFinished(() => lab.stop());
  await expect(lab.call('GET', 'runs')).rejects.toThrow('503 Slipway needs Node.js 20 or later');
});

describe('limits', () => {
  /** Its size is not declared, and it is never whole on this side either. */
  function post(megabytes: number): Promise<Response> {
    const spaces = Buffer.alloc(1e6, ' ');
    return fetch(`${jupyter.url}slipway/v1/wake`, {
      method: 'POST',
      headers: { authorization: `token ${TOKEN}` },
      body: Readable.toWeb(Readable.from([...Array(megabytes).fill(spaces), Buffer.from('{}')])),
      duplex: 'half'
    } as RequestInit);
  }

  test('a large request arrives whole, and one past the limit is refused', async () => {
    const most = LIMITS.requestBytes / 1e6;
    expect((await post(3)).status).toBe(200);
    const refused = await post(most);
    expect([refused.status, await refused.json()]).toEqual([
      413,
      { code: 'invalid', message: expect.stringContaining(`more than ${most} MB`) }
    ]);
  });

  test('a request that is nested too deeply is refused', async () => {
    const notebook = JSON.parse('['.repeat(1000) + ']'.repeat(1000));
    await expect(jupyter.call('POST', 'runs', { ...request([]), notebook })).rejects.toThrow(
      '400 The request has more than 200 levels of nesting'
    );
  });
});
