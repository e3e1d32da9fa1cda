import { createHash } from 'node:crypto';
import { afterAll, beforeAll, describe, type ExpectStatic, test } from 'vitest';
import { Remote } from '../support/burst';
import { Profile, S3 } from '../support/cluster';
import { Jupyter } from '../support/jupyter';
import { type CellSpec, notebook, step, waitFor } from '../support/notebooks';
import { processesOf } from '../support/processes';
import { Relay } from '../support/relay';
import { LONG } from '../support/tiers';

let home: Profile;
const endings: (() => unknown)[] = [];
beforeAll(async () => void (home = await Profile.create()));
afterAll(async () => {
  await Promise.all(endings.map(end => end()));
  home.remove();
});

const GO = '/slipway/scratch/go';
const BEGINS = 'print("began", flush=True)';
const ENDS = 'open("model.txt", "w").write("trained")\nprint("ended")';
const SLOW = { interval: 1000, timeout: 200_000 };

/** A run on a target of its own, whose cluster and store are each behind a link that can be cut. */
async function burst(expect: ExpectStatic, name: string, cells: CellSpec[], ...flags: string[]) {
  const remote = await Remote.create(S3.AWS_ENDPOINT_URL);
  const links = await Promise.all([
    Relay.before(remote.server, 'localhost'),
    Relay.before(S3.AWS_ENDPOINT_URL)
  ]);
  const save = () =>
    home.apply(remote.secret(name, { 'remote-host': links[0].url, 'minio-url': links[1].url }));
  save();
  const project = home.project({ 'n.ipynb': notebook(cells) });
  const on = ['--target', name];
  const id = await project.detach('n.ipynb', ...on, ...flags);
  endings.push(() => (links.forEach(link => link.close()), remote.remove()));
  const log = (of = id) => project.output('logs', of, ...on);
  await expect.poll(log, SLOW).toContain('began');
  return {
    ...{ remote, links, save, project, on, id, log },
    summary: async () => (await project.json('runs', ...on))[0],
    letGo: () =>
      remote.names('pods').forEach(pod => remote.kubectl('exec', pod, '--', 'touch', GO)),
    async expectWhole() {
      const { stdout, stderr } = await project.slipway('logs', id, ...on, '--follow');
      expect(stderr).toContain(`Run ${id} succeeded`);
      expect(stdout).toBe('began\nended\n');
      const artifacts = await project.json('artifacts', id, ...on);
      expect(artifacts).toContainEqual(expect.objectContaining({ name: 'model.txt', size: 7 }));
    }
  };
}

const atHome = (id: string) => processesOf(id, ['escort', 'conduct']);

const TRAINS = `import os, time
os.makedirs("checkpoints", exist_ok=True)
mine = f"checkpoints/{os.environ['RANK']}.txt"
if os.path.exists(mine):
    print("went on from", sorted(os.listdir("checkpoints")), open(mine).read())
else:
    with open(mine, "w") as file: file.write("epoch 5")
    time.sleep(3); print("began", flush=True); time.sleep(3600)`;
const TWO_PODS = ['--framework', 'pytorch', '--nodes', '2'];

describe.concurrent('nothing is lost and nothing is left', () => {
  test('when the link is cut', async ({ expect }) => {
    const run = await burst(expect, 'cut', [BEGINS, waitFor(GO), ENDS]);
    run.links.forEach(link => link.cut());
    await expect.poll(run.summary, SLOW).toMatchObject({
      state: 'running',
      reason: expect.stringMatching(/cannot be reached.*still trying/)
    });
    run.letGo();
    await expect.poll(() => run.remote.kubectl('logs', `job/${run.id}`), SLOW).toContain('ended');
    run.links.forEach(link => link.mend());
    await run.expectWhole();
    expect(await run.remote.leftovers()).toEqual([]);
  });

  test('when the gateway and all else at home is killed', async ({ expect }) => {
    const run = await burst(expect, 'killed', [
      step('a', `${BEGINS}\n${waitFor(GO)}`),
      step('b', ENDS)
    ]);
    const jupyter = await Jupyter.start(run.project);
    await jupyter.call('POST', 'connection', { context: 'testbed', namespace: home.name });
    await jupyter.stop('SIGKILL');
    expect(atHome(run.id)).toHaveLength(2);
    atHome(run.id).forEach(pid => process.kill(pid, 'SIGKILL'));
    run.letGo();
    await expect.poll(() => run.remote.get('pods')[0].status.phase, SLOW).toBe('Succeeded');
    expect(run.remote.get('jobs')[0].spec.ttlSecondsAfterFinished).toBe(60);
    expect(atHome(run.id)).toEqual([]);
    await run.expectWhole();
    expect(await run.remote.leftovers()).toEqual([]);
    await expect.poll(() => atHome(run.id)).toEqual([]);
  });

  test('when the token is revoked', async ({ expect }) => {
    const run = await burst(expect, 'revoked', [BEGINS, waitFor(GO), ENDS]);
    run.remote.revokeTokens();
    await expect.poll(run.summary, SLOW).toMatchObject({
      state: 'running',
      reason: expect.stringContaining('put a new one in its Secret as "remote-token"')
    });
    run.letGo();
    await run.expectWhole();
    await expect.poll(() => run.remote.leftovers(), SLOW).toEqual([]);
  });

  test('when a training is cancelled, and it goes on from its checkpoints', async ({ expect }) => {
    const run = await burst(expect, 'cancelled', [TRAINS], ...TWO_PODS);
    const { stderr } = await run.project.slipway('cancel', run.id, ...run.on);
    expect(stderr).toContain(`Run ${run.id} cancelled`);
    expect(await run.remote.leftovers()).toEqual([]);
    expect(await run.project.output('logs', run.id, ...run.on, '--rank', '1')).toContain('began');
    const resumed = await run.project.output('resume', run.id, ...run.on);
    expect(resumed).toBe("went on from ['0.txt', '1.txt'] epoch 5\n");
    expect(await run.remote.leftovers()).toEqual([]);
  });

  test('when it is cancelled with a revoked token', LONG, async ({ expect }) => {
    const run = await burst(expect, 'both', [BEGINS, waitFor(GO)]);
    run.remote.revokeTokens();
    await expect.poll(async () => (await run.summary()).reason, SLOW).toContain('remote-token');
    const { stderr } = await run.project.slipway('cancel', run.id, ...run.on);
    expect(stderr).toContain(`Run ${run.id} cancelled`);
    expect(await run.log()).toContain('began');
    run.save();
    await expect.poll(() => run.remote.leftovers(), SLOW).toEqual([]);
  });

  test('when a training is suspended and resumed', LONG, async ({ expect }) => {
    const run = await burst(expect, 'suspended', [TRAINS], ...TWO_PODS);
    await run.project.output('suspend', run.id, ...run.on);
    expect(await run.summary()).toMatchObject({ state: 'paused' });
    await expect.poll(() => run.remote.names('pods'), SLOW).toEqual([]);
    expect(await run.project.output('resume', run.id, ...run.on)).toContain(
      "['0.txt', '1.txt'] epoch 5"
    );
    expect(await run.remote.leftovers()).toEqual([]);
  });

  test('when a result is changed on its way, which is refused', LONG, async ({ expect }) => {
    const run = await burst(expect, 'changed', [BEGINS, waitFor(GO), ENDS]);
    atHome(run.id).forEach(pid => process.kill(pid, 'SIGKILL'));
    run.letGo();
    await expect.poll(() => run.remote.get('pods')[0].status.phase, SLOW).toBe('Succeeded');
    const hash = createHash('sha256').update('trained').digest('hex');
    const [key] = (await run.remote.exchange.list('attempts/')).filter(one => one.endsWith(hash));
    await run.remote.exchange.write(key, Buffer.from('swapped'));
    const { stdout, stderr } = await run.project.slipway('logs', run.id, ...run.on, '--follow');
    expect(stderr).toMatch(/failed.*What came back from "changed" is refused/);
    expect(stdout).toContain('began');
    expect(await run.project.json('artifacts', run.id, ...run.on)).toEqual([]);
    expect(await run.remote.leftovers()).toEqual([]);
  });
});
