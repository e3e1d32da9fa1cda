import { cpSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Profile } from '../support/cluster';
import { NotebookServer, provideKubeflowStore } from '../support/notebook-server';
import { notebook } from '../support/notebooks';
import { makeWheels } from '../support/packages';
import { LONG } from '../support/tiers';

let profile: Profile;
beforeAll(async () => void (profile = await Profile.create()));
afterAll(() => profile.remove());

test('its own image gets all that was installed since, imported or not', LONG, async () => {
  provideKubeflowStore(profile);
  const cells = [
    'import importlib.metadata as m, subprocess\nprint(*map(m.version, ["older", "unseen"]))',
    'print(subprocess.check_output("unseen" + "-cli", text=True), end="")',
    '%pip install -q --no-index --find-links wheels unseen==2.0',
    'print(m.version("unseen"))'
  ];
  const server = await NotebookServer.start(profile, { files: { 'n.ipynb': notebook(cells) } });
  const wheels = makeWheels([
    { name: 'older', version: '1.0' },
    ...['1.0', '2.0'].map(version => ({ name: 'unseen', version }))
  ]);
  cpSync(wheels, path.join(server.home, 'wheels'), { recursive: true });
  const install = 'python3 -m pip install -q --no-index --find-links wheels';
  // What `--user` installed before the server's last restart is older than its container.
  const script = `${install} --user older && ${install} unseen==1.0 && touch -d 2020-01-01 .local/lib/*/site-packages/*`;
  expect(await server.exec('sh', '-c', script)).toMatchObject({ status: 0 });

  const { packages } = await server.routes.call('POST', 'plan', {
    path: 'n.ipynb',
    target: 'cluster'
  });
  expect(packages).toMatchObject({
    isOwnImage: true,
    packages: ['older', 'unseen'].map(name => ({ name, version: '1.0', why: 'installed' }))
  });
  expect(await server.slipway('run', 'n.ipynb', '--target', 'cluster')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^1\.0 1\.0\nunseen command 1\.0\n.*\n2\.0\n$/s)
  });
});
