import { readdirSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { keys } from '../../src/core/store/layout';
import { ClusterTarget } from '../../src/gateway/targets/cluster/cluster';
import { IMAGES, Profile } from '../support/cluster';
import { hostOf } from '../support/host';
import { notebook } from '../support/notebooks';
import { LONG } from '../support/tiers';
import { User } from '../support/user';

const profile = await Profile.create();
afterAll(() => profile.remove());

test('S3 gives a range of an object, and a window of keys with their sizes and ages', async () => {
  const store = await new ClusterTarget(hostOf(profile.project({})), {}).store();
  await Promise.all(
    ['a', 'bb', 'c/cc', 'dddd'].map(name => store.write(`x/${name}`, Buffer.from(name)))
  );
  const young = expect.toSatisfy(ageMs => ageMs >= 0 && ageMs < 600_000);
  expect(await store.entries('x/', { after: 'x/a', limit: 2 })).toEqual([
    { key: 'x/bb', size: 2, ageMs: young },
    { key: 'x/c/cc', size: 4, ageMs: young }
  ]);
  expect(String(await buffer((await store.read('x/c/cc', 0, 2))!))).toBe('c/');
});

test(
  'on a claim, artifacts are listed, previewed and cleaned through the porter',
  LONG,
  async () => {
    const folder = profile.createClaim('store');
    const writes = (text: string) =>
      notebook([`open("t.csv", "w").write("a,b\\n" + "${text},2\\n" * 999999)`]);
    const project = profile.project(
      { 'kept.ipynb': writes('1'), 'doomed.ipynb': writes('3') },
      { SLIPWAY_STORE: 'pvc://store' }
    );
    for (const name of ['kept.ipynb', 'doomed.ipynb']) {
      await project.output('run', name, '--target', 'cluster', '--image', IMAGES.plain);
    }
    const { jupyter } = await User.connect(project, IMAGES.plain);
    onTestFinished(() => jupyter.stop());
    await jupyter.call('POST', 'wake', { store: true });
    const page = await jupyter.call('GET', 'artifacts?kind=dataset&limit=1');
    const {
      items: [kept]
    } = await jupyter.call('GET', `artifacts?kind=dataset&cursor=${page.next}`);
    expect([page.items[0].run.name, kept.run.name]).toEqual(['doomed', 'kept']);
    await jupyter.call('POST', `artifacts/${kept.id}/pin`);

    const files = () =>
      readdirSync(folder, { recursive: true }).map(name => path.join(folder, String(name)));
    const then = new Date(Date.now() - 3 * 24 * 3600_000);
    files().forEach(file => utimesSync(file, then, then));
    expect(await jupyter.call('POST', 'store/clean', { target: 'cluster', days: 2 })).toMatchObject(
      { runs: 1, notes: [] }
    );
    expect(
      [page.items[0], kept].map(({ sha256 }) =>
        files().some(file => file.endsWith(keys.blob(sha256)))
      )
    ).toEqual([false, true]);
    expect(profile.names('jobs').filter(name => name.startsWith('doomed'))).toEqual([]);
    expect((await jupyter.call('GET', `artifacts/${kept.id}/preview`)).table.rows[0]).toEqual([
      '1',
      '2'
    ]);
    const again = await jupyter.call('POST', `runs/${kept.run.id}/again`, { requestId: 'again' });
    await expect
      .poll(async () => (await jupyter.call('GET', `runs/${again.id}`)).state)
      .toBe('succeeded');
  }
);
