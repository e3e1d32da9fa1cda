import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cellWritingEvents } from '../support/event-files';
import { Jupyter, TOKEN } from '../support/jupyter';
import { notebook } from '../support/notebooks';
import { Project } from '../support/project';

const project = new Project({ 'n.ipynb': notebook(['1']), 'empty/.keep': '' });
let jupyter: Jupyter;
beforeAll(async () => void (jupyter = await Jupyter.start(project)));
afterAll(() => jupyter.stop());

async function run(cell: string): Promise<string> {
  const request = { requestId: crypto.randomUUID(), path: 'n.ipynb', notebook: notebook([cell]) };
  const { id } = await jupyter.call('POST', 'runs', request);
  await expect.poll(async () => (await jupyter.call('GET', `runs/${id}`)).state).toBe('succeeded');
  return id;
}

const refusal = async (route: string, body = {}) =>
  (await (await jupyter.fetch('POST', route, body)).json()).message;

test("a local run's event files are served behind Jupyter's sign-in, until the gateway dies", async () => {
  const id = await run(cellWritingEvents());
  expect(await jupyter.call('POST', `runs/${id}/tensorboard`)).toEqual({
    name: null,
    whyLocal: null
  });
  const start = () => jupyter.call('POST', 'local-tensorboards', { run: id });
  const [board, again] = await Promise.all([start(), start()]);
  expect(again).toEqual(board);

  const pages = `local-tensorboards/${board.name}/pages/`;
  const scalars = `${pages}data/plugin/scalars/scalars?run=logs%2Ffirst+try&tag=loss`;
  await expect.poll(() => jupyter.call('GET', scalars)).toHaveLength(20);
  const page = await jupyter.fetch('GET', pages);
  expect(page.headers.get('content-type')).toMatch(/^text\/html/);
  expect(page.headers.get('content-security-policy')).toMatch(/frame-ancestors 'self'.*script-src/);

  const address = `${jupyter.url}slipway/v1/${pages}data/runs`;
  expect((await fetch(address, { redirect: 'manual' })).status).toBe(302);
  const login = await fetch(`${jupyter.url}lab?token=${TOKEN}`, { redirect: 'manual' });
  const cookie = login.headers
    .getSetCookie()
    .map(line => line.split(';')[0])
    .join('; ');
  const post = (referer: string) =>
    fetch(address, { method: 'POST', headers: { cookie, referer } });
  expect([(await post(address)).status, (await post('http://other.invalid/')).status]).toEqual([
    200, 403
  ]);

  const gateway = jupyter.gatewayPid();
  const [child] = spawnSync('pgrep', ['-P', String(gateway), '-f', 'local_tensorboard'], {
    encoding: 'utf8'
  }).stdout.split('\n');
  const isRunning = () =>
    /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', child]).stdout.toString());
  expect(isRunning()).toBe(true);
  process.kill(gateway, 'SIGKILL');
  await expect.poll(isRunning).toBe(false);
  expect(readdirSync(path.join(project.env.SLIPWAY_HOME!, 'tensorboards'))).toEqual([]);
  expect(await jupyter.call('GET', 'local-tensorboards')).toEqual({ boards: [] });
});

test('what cannot be shown is refused by name', async () => {
  expect(await refusal(`runs/${await run('1')}/tensorboard`)).toMatch(/has stored no event files/);
  expect(await refusal('local-tensorboards', { folder: 'nowhere' })).toMatch(
    /"nowhere" does not exist/
  );
  expect(await refusal('local-tensorboards', { folder: '..' })).toMatch(/outside/);
});

test('a folder is shown, and stays when its TensorBoard stops', { tags: 'long' }, async () => {
  const { name } = await jupyter.call('POST', 'local-tensorboards', { folder: 'empty' });
  expect(await jupyter.call('GET', `local-tensorboards/${name}/pages/data/runs`)).toEqual([]);
  await jupyter.call('DELETE', `local-tensorboards/${name}`);
  expect((await jupyter.fetch('GET', `local-tensorboards/${name}/pages/`)).status).toBe(404);
  expect(readdirSync(path.join(project.folder, 'empty'))).toEqual(['.keep']);
});
