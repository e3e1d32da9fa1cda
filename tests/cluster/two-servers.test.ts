import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { RunSummary } from '../../src/contract/runs';
import { PLUGIN_ID } from '../../src/contract/settings';
import { keys } from '../../src/core/store/layout';
import { keysFromEnvironment, s3Location } from '../../src/gateway/stores/location';
import { FolderStore } from '../../src/gateway/stores/folder';
import { S3Store } from '../../src/gateway/stores/s3';
import type { IStore } from '../../src/gateway/stores/store';
import { IMAGES, Profile, S3 } from '../support/cluster';
import { Jupyter, writeSettings } from '../support/jupyter';
import { notebook, step } from '../support/notebooks';
import { processesOf } from '../support/processes';
import { Project } from '../support/project';
import { LONG } from '../support/tiers';

const WRITES = 'open("out.txt", "w").write("made")\nprint("done")';
const FILES = {
  'one.ipynb': notebook([WRITES]),
  'two.ipynb': notebook([step('a', 'n = 1'), step('b', `n\n${WRITES}`)]),
  'endless.ipynb': notebook(['import time; time.sleep(3600)'])
};

let profile: Profile;
let servers: Jupyter[];
let stores: Record<string, IStore>;

// They share a state folder, and so the store of local runs, and S3 for those of the cluster.
beforeAll(async () => {
  profile = await Profile.create();
  const store = `s3://runs/${profile.name}`;
  const env = { KUBECONFIG: profile.kubeconfig(), ...S3 };
  const first = new Project(FILES, env);
  const projects = [first, new Project(FILES, { ...env, SLIPWAY_HOME: first.home })];
  stores = {
    local: new FolderStore(`${first.home}/store`),
    cluster: new S3Store(s3Location(store, keysFromEnvironment(S3), S3))
  };
  servers = await Promise.all(
    projects.map(async project => {
      writeSettings(project, PLUGIN_ID, { store, defaultImage: IMAGES.plain });
      const server = await Jupyter.start(project);
      await server.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
      return server;
    })
  );
});
afterAll(async () => {
  await Promise.all(servers.map(server => server.stop()));
  profile.remove();
});

/** Two tabs on each server ask the same at once. */
const everywhere = (method: string, route: string, body?: object) =>
  Promise.all([...servers, ...servers].map(server => server.call(method, route, body)));

async function oneRun(route: string, body: object): Promise<string> {
  const ids = (await everywhere('POST', route, body)).map(({ id }) => id);
  expect(new Set(ids).size).toBe(1);
  return ids[0];
}

async function expectListed(states: Record<string, string>): Promise<void> {
  for (const server of servers) {
    const listed = async () =>
      (await server.call('GET', 'runs')).runs.map((run: RunSummary) => [run.id, run.state]).sort();
    await expect.poll(listed).toEqual(Object.entries(states).sort());
  }
}

async function expectNothingOf(target: string, ids: string[]): Promise<void> {
  await expectListed({});
  const left = async () =>
    [
      ...(await stores[target].list(keys.all)),
      ...profile.leftovers(),
      ...ids.filter(id => processesOf(id, ['conduct', 'step']).length)
    ].filter(name => ids.some(id => name.includes(id)) && !name.startsWith(keys.deletedRuns));
  await expect.poll(left).toEqual([]);
}

/** Whoever comes second may be told that the run is gone. */
async function deleteEverywhere(id: string): Promise<void> {
  const asking = [...servers, ...servers].map(server => server.fetch('DELETE', `runs/${id}`));
  const statuses = (await Promise.all(asking)).map(({ status }) => status);
  expect(statuses).toContain(200);
  expect(statuses.filter(status => status !== 200 && status !== 404)).toEqual([]);
}

describe.each(['local', 'cluster'])('two servers with one store, for %s runs', target => {
  const tier = target === 'local' ? {} : LONG;

  test('make one run of one request, and cancel, resume and delete it together', tier, async () => {
    const id = await oneRun('runs', { path: 'endless.ipynb', target, requestId: target });
    await expectListed({ [id]: 'running' });
    await everywhere('POST', `runs/${id}/cancel`);
    await expectListed({ [id]: 'cancelled' });
    const resumed = await oneRun(`runs/${id}/resume`, { requestId: `${target} again` });
    await deleteEverywhere(id);
    await expectListed({ [resumed]: 'running' });
    await expect.poll(() => processesOf(resumed, ['conduct'])).toHaveLength(1);
    await servers[1].call('POST', `runs/${resumed}/cancel`);
    await expectListed({ [resumed]: 'cancelled' });
    await deleteEverywhere(resumed);
    await expectNothingOf(target, [id, resumed]);
  });

  test.each(['one', 'two'])('clean and pin beside a run of %s step(s)', LONG, async name => {
    const cleaning = () =>
      Promise.all(servers.map(server => server.call('POST', 'store/clean', { target, days: 1 })));
    const request = { path: `${name}.ipynb`, target, requestId: target };
    const [id] = await Promise.all([oneRun('runs', request), cleaning()]);
    await Promise.all([expectListed({ [id]: 'succeeded' }), cleaning()]);
    const { artifacts, steps } = await servers[1].call('GET', `runs/${id}`);
    expect(steps).toMatchObject(steps.map(() => ({ attempts: 1 })));
    const pinning = `artifacts/${artifacts[0].id}/pin`;
    await everywhere('POST', pinning);
    await expect(servers[1].call('DELETE', `runs/${id}`)).rejects.toThrow('unpin it');
    expect(await (await servers[0].fetch('GET', `runs/${id}/file?name=out.txt`)).text()).toBe(
      'made'
    );
    await everywhere('DELETE', pinning);

    const [pinned, deleted] = await Promise.all([
      servers[0].fetch('POST', pinning),
      servers[1].fetch('DELETE', `runs/${id}`)
    ]);
    expect([pinned.ok, deleted.ok]).not.toEqual([true, true]);
    if (!deleted.ok) {
      await servers[0].call('DELETE', pinning);
      await deleteEverywhere(id);
    }
    await expectNothingOf(target, [id]);
  });
});
