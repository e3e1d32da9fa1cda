import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Jupyter } from '../support/jupyter';
import { notebook } from '../support/notebooks';
import { Project } from '../support/project';

test.skipIf(process.platform !== 'linux')(
  'without a Unix socket, the gateway answers only the holder of its key',
  async () => {
    const project = new Project({}, { SLIPWAY_GATEWAY_LINK: 'tcp' });
    const jupyter = await Jupyter.start(project);
    onTestFinished(() => jupyter.stop());
    expect(await jupyter.call('GET', 'runs')).toMatchObject({ runs: [] });

    const pid = jupyter.gatewayPid();
    const listening = execFileSync('ss', ['-Hltnp'], { encoding: 'utf8' });
    const [, address] = new RegExp(`(\\S+:\\d+) .*pid=${pid},`).exec(listening)!;
    expect(address).toMatch(/^127\.0\.0\.1:/);
    for (const headers of [undefined, { authorization: 'Bearer wrong' }]) {
      expect((await fetch(`http://${address}/runs`, { headers })).status).toBe(403);
    }

    process.kill(pid, 'SIGKILL');
    await expect.poll(async () => (await jupyter.fetch('GET', 'runs')).status).toBe(200);
  }
);

test('where Node says that it is on Windows, a notebook is planned and a local run refused', async () => {
  const project = new Project({
    'n.ipynb': notebook(['print(1)']),
    'windows.cjs': "Object.defineProperty(process, 'platform', { value: 'win32' });"
  });
  project.env.NODE_OPTIONS = `--require ${path.join(project.folder, 'windows.cjs')}`;
  const asChild =
    'import sys; from jupyterlab_slipway import command as c; sys.exit(c.run_as_child(c.gateway_command() + sys.argv[1:]))';
  const slipway = (...args: string[]) => project.start('python', ['-c', asChild, ...args]).done;
  expect((await slipway('plan', 'n.ipynb')).status).toBe(0);
  expect(await slipway('run', 'n.ipynb')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^Runs on this machine need .*WSL, or run on a cluster\.\n$/)
  });
});
