import { readdirSync, readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { RunUsage } from '../../src/contract/run-usage';
import { Remote } from '../support/burst';
import { IMAGES, Profile, S3 } from '../support/cluster';
import { Jupyter } from '../support/jupyter';
import { notebook, step } from '../support/notebooks';
import { LONG } from '../support/tiers';

let home: Profile;
const remotes: Remote[] = [];
beforeAll(async () => void (home = await Profile.create()));
afterAll(() => [home, ...remotes].forEach(one => one.remove()));

async function rent(name: string, overrides: (remote: Remote) => object = () => ({})) {
  const remote = await Remote.create(S3.AWS_ENDPOINT_URL);
  remotes.push(remote);
  home.apply(remote.secret(name, { ...overrides(remote) }));
  return remote;
}

const CLUSTER = ['--target', 'cluster'];
const SAYS_WHERE = 'import os\nprint("as", os.getuid())';

const PREPARE = `import numpy as np, os
private = np.random.default_rng(0).random(500_000)
x = np.linspace(0, 1, 200_000)[:, None]
np.save("y.npy", 3 * x + 1)`;
const TRAIN = `import torch, torch.distributed as dist
dist.init_process_group("gloo")
part = slice(dist.get_rank(), None, 2000)
inputs, wanted = (torch.tensor(a[part], dtype=torch.float32) for a in (x, np.load("y.npy")))
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
for epoch in range(200):
    optimizer.zero_grad(); loss = ((model(inputs) - wanted) ** 2).mean(); loss.backward(); optimizer.step()
    if epoch == 99: print(f"epoch={epoch} loss={loss.item():.1f}")
print(f"epoch={epoch} loss={loss.item():.4f} on {dist.get_world_size()} pods as {os.getuid()}")
print(open("/proc/self/environ").read(), dict(os.environ), file=open("seen.txt", "w"))
slope, offset = (p.item() for p in model.parameters())`;

describe.concurrent('a burst', () => {
  test('prepares at home, trains on two pods of the other cluster, and evaluates at home', async ({
    expect
  }) => {
    const remote = await rent('gpus', ({ name }) => ({
      'storage-class': name,
      'default-image': IMAGES.training
    }));
    const staged = remote.provideSharedVolume();
    const training = { framework: 'pytorch', nodes: 2 };
    const project = home.project({
      'n.ipynb': notebook([
        step('prepare', PREPARE),
        step('train', TRAIN, { compute: { burst: 'gpus' }, training }),
        step(
          'evaluate',
          'print(round(slope, 2), round(offset, 2), len(private), "as", os.getuid())'
        )
      ])
    });
    const run = ['run', 'n.ipynb', ...CLUSTER, '--image', IMAGES.plain];
    const running = project.startSlipway(...run);
    await expect.poll(() => remote.names('pods'), { interval: 1000 }).toHaveLength(2);
    const [[job], [secret], [claim]] = ['jobs', 'secrets', 'pvc'].map(kind => remote.get(kind));
    const runnerKeys = JSON.parse(Buffer.from(secret.data['keys.json'], 'base64').toString());
    expect(runnerKeys).toMatchObject({ sessionToken: expect.any(String) });
    await expect
      .poll(() =>
        remote.get('secrets,pvc').map((one: typeof secret) => one.metadata.ownerReferences?.[0].uid)
      )
      .toEqual([job.metadata.uid, job.metadata.uid]);
    expect(claim.spec.accessModes).toEqual(['ReadWriteMany']);

    const { status, stdout, stderr } = await running.done;
    expect(status, stderr).toBe(0);
    expect(stdout).toBe(
      'epoch=99 loss=0.0\nepoch=199 loss=0.0000 on 2 pods as 1000\n3.0 1.0 500000 as 0\n'
    );
    expect(stderr).toContain('Step train is running on "gpus".');
    expect(await remote.leftovers()).toEqual([]);
    expect(readdirSync(staged)).not.toEqual([]);

    // The value that the training does not read has never left home.
    const inputs = await remote.exchange.list('inputs/');
    const sizes = await Promise.all(
      inputs.map(async key => (await buffer((await remote.exchange.read(key))!)).length)
    );
    expect(sizes.filter(size => size > 1_500_000 && size < 1_700_000)).toHaveLength(2);
    expect(Math.max(...sizes)).toBeLessThan(4_000_000);

    const [{ id }] = await project.json('runs', ...CLUSTER);
    const jupyter = await Jupyter.start(project);
    try {
      await jupyter.call('POST', 'connection', { context: 'testbed', namespace: home.name });
      const detail = await jupyter.call('GET', `runs/${id}?step=train`);
      expect(detail.placement).toMatchObject({ target: 'gpus', namespace: remote.name });
      expect(detail.replicas.map(({ state }: { state: string }) => state)).toEqual([
        'succeeded',
        'succeeded'
      ]);
      const curves = await jupyter.call('GET', `runs/${id}/curves?step=train&rank=1`);
      expect(JSON.stringify(curves)).toContain('loss');
      const usage = RunUsage.parse(await jupyter.call('GET', `runs/${id}/usage`));
      const pods = usage.steps.flatMap(({ replicas }) => replicas);
      expect(pods.map(({ name }) => name)).toEqual(['', 'master-0', 'worker-0', '']);
      expect(pods.every(({ cpuSeconds, peaks }) => cpuSeconds && peaks.memory)).toBe(true);
      const environment = await (
        await jupyter.fetch('GET', `runs/${id}/file?name=seen.txt`)
      ).text();
      expect(environment).toContain('WORLD_SIZE');
      const shown = JSON.stringify([
        job,
        detail,
        environment,
        stderr,
        await jupyter.call('GET', 'targets')
      ]);
      for (const credential of [
        runnerKeys.secretKey,
        runnerKeys.sessionToken,
        'testbed-secret',
        'eyJhbGci'
      ]) {
        expect(shown).not.toContain(credential);
      }
    } finally {
      await jupyter.stop();
    }

    const again = await project.slipway(...run, '--reuse');
    expect(again.stdout).toBe(stdout);
    expect(again.stderr).toContain('Step train is reused');
  });

  test('is the middle step of the hybrid example', async ({ expect }) => {
    await rent('rented-gpus');
    const example = JSON.parse(readFileSync('examples/hybrid.ipynb', 'utf8'));
    // The testbed has no index to get this machine's version of scikit-learn from.
    example.metadata.slipway = { compute: { packages: 'image' } };
    const project = home.project({ 'hybrid.ipynb': example });
    const run = ['run', 'hybrid.ipynb', ...CLUSTER, '--image', IMAGES.plain];
    const { status, stdout, stderr } = await project.slipway(...run);
    expect(status, stderr).toBe(0);
    expect(stderr).toContain('Step train is running on "rented-gpus".');
    expect(stdout).toMatch(/epoch=30 loss=0.0\d+\naccuracy=0.9[5-9]/);
  });

  test('takes an old Secret as it is, once it may trust the cluster', LONG, async ({ expect }) => {
    const remote = await rent('old');
    const old = Object.fromEntries(
      Object.entries(remote.values({ 'remote-ca': undefined, 'default-image': undefined })).map(
        ([key, value]) => [key, ` ${value}\r\n`]
      )
    );
    const save = (values: Record<string, string | undefined>) =>
      home.apply(
        remote.secret('old', {
          'remote-ca': undefined,
          'default-image': undefined,
          ...old,
          ...values
        })
      );
    const project = home.project({ 'n.ipynb': notebook([SAYS_WHERE]) }, { SLIPWAY_STORE: '' });
    const refusal = async (target: string, ...flags: string[]) => {
      const { status, stderr } = await project.slipway(
        'run',
        'n.ipynb',
        '--target',
        target,
        ...flags
      );
      expect(status, stderr).toBe(2);
      return stderr;
    };
    const image = ['--image', IMAGES.oldest];

    save({});
    expect(await refusal('old', ...image)).toMatch(
      /certificate of https:.*, "[^"]+" from "[^"]+" with SHA-256 [0-9A-F:]{95}, is not accepted.*Secret "old" as "remote-ca"/
    );
    save({ 'remote-token': ' \n' });
    expect(await refusal('old', ...image)).toContain('has no value for "remote-token"');
    expect(await refusal('olt', ...image)).toMatch(
      /no target "olt".*choose among local, cluster, .*old/
    );
    save({ 'remote-ca': remote.ca });
    expect(await refusal('old')).toContain('add "default-image" to the Secret "old"');
    expect(await project.json('runs')).toEqual([]);

    expect(await project.output('run', 'n.ipynb', '--target', 'old', ...image)).toBe('as 1000\n');
    const [{ id, state }] = await project.json('runs', '--target', 'old');
    expect(state).toBe('succeeded');
    expect(await project.output('logs', id, '--target', 'old')).toBe('as 1000\n');
    expect(await remote.leftovers()).toEqual([]);
  });

  test('names the key of the Secret that holds a wrong value', LONG, async ({ expect }) => {
    const remote = await rent('unused-5');
    const project = home.project({});
    const mistakes = {
      'minio-url': [new URL(S3.AWS_ENDPOINT_URL).host, /not speak HTTPS[^]*http:\/\//],
      'minio-bucket': ['absent', /no bucket "absent"/],
      'remote-namespace': ['other', /"other" this account lacks rights on jobs/]
    } as const;
    for (const [key, [value, cause]] of Object.entries(mistakes)) {
      home.apply(remote.secret('mistaken', { [key]: value }));
      const { stdout } = await project.slipway('doctor', '--target', 'mistaken');
      expect(stdout).toMatch(cause);
      expect(stdout).toMatch(new RegExp(`"${key}" (of|in) the Secret "mistaken"`));
    }
  });

  test('happens when home is full, on the first target that has room', LONG, async ({ expect }) => {
    const own = await Profile.create();
    const [small, large] = await Promise.all([rent('unused-1'), rent('unused-2')]);
    own.apply(small.secret('small'), large.secret('large'));
    own.setQuota({ 'requests.cpu': '200m' });
    small.setQuota({ 'requests.cpu': '250m' });
    const project = own.project({ 'n.ipynb': notebook([SAYS_WHERE]) });
    const run = (cpu: string, ...flags: string[]) =>
      project.slipway(
        'run',
        'n.ipynb',
        ...CLUSTER,
        '--image',
        IMAGES.plain,
        '--cpu',
        cpu,
        ...flags
      );
    const overflow = ['--overflow', 'small', '--overflow', 'large'];

    expect((await run('300m')).status).toBe(2);
    const burst = await run('300m', ...overflow);
    expect(burst.stdout, burst.stderr).toBe('as 1000\n');
    expect(burst.stderr).toMatch(/bursts to "large"\. At home: .*quota.* On "small": .*quota/);
    expect(burst.stderr).not.toContain('Warning');
    const planned = ['plan', 'n.ipynb', ...CLUSTER, '--image', IMAGES.plain, '--cpu', '300m'];
    expect(await project.output(...planned, ...overflow)).toMatch(
      /when home is full: small, large\n[^]*it will burst to "large"/
    );
    const stayed = await run('200m', ...overflow);
    expect(stayed.stdout, stayed.stderr).toBe('as 0\n');
    const nowhere = await run('300m', '--overflow', 'small');
    expect(nowhere).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/At home: .* On "small": /)
    });
    expect(await large.leftovers()).toEqual([]);
    own.remove();
  });

  test(
    'of one local step gets what it did not seem to read, and unpacks nothing astray',
    LONG,
    async ({ expect }) => {
      const remote = await rent('one');
      const project = home.project(
        {
          'n.ipynb': notebook([
            step(
              'make',
              'import os, sys\nhidden = bytes(range(256)) * 8192\nsmall = 2\nopen("in.txt", "w").write("sent");'
            ),
            step(
              'away',
              `import __main__, tempfile
size = len(getattr(__main__, "hid" + "den")) * small
stray = tempfile.mktemp(); open(stray, "w").write("!")
open("out.txt", "w").write(open("in.txt").read() + " back");`
            ),
            step('use', 'print(size, open("out.txt").read(), os.path.exists(stray))')
          ])
        },
        { SLIPWAY_STORE: '' }
      );
      const { stdout, stderr } = await project.slipway('run', 'n.ipynb', '--burst', 'away=one');
      expect(stdout, stderr).toBe('4194304 sent back False\n');
      expect(await remote.leftovers()).toEqual([]);
    }
  );

  test('goes to a kubeconfig context, through the store of home', LONG, async ({ expect }) => {
    const remote = await rent('unused-3');
    const cluster = { server: remote.server, 'certificate-authority-data': btoa(remote.ca) };
    const config = {
      clusters: [{ name: 'c', cluster }],
      users: [{ name: 'u', user: { token: remote.token() } }],
      contexts: [
        { name: 'arn:far/away', context: { cluster: 'c', user: 'u', namespace: remote.name } }
      ]
    };
    const project = home.project(
      { 'n.ipynb': notebook([SAYS_WHERE]), config },
      { KUBECONFIG: 'config' }
    );
    const flags = ['--target', 'arn:far/away', '--image', IMAGES.plain];
    expect(await project.output('run', 'n.ipynb', ...flags)).toBe('as 1000\n');
    expect(await remote.leftovers()).toEqual([]);
  });

  test('is diagnosed as at home', LONG, async ({ expect }) => {
    const remote = await rent('faulty');
    const project = home.project({
      'raises.ipynb': notebook(['open("half.txt", "w").write("x")', '1 / 0']),
      'grows.ipynb': notebook(['print("began")', 'held = bytearray(900 << 20)'])
    });
    const run = (...args: string[]) => project.slipway('run', ...args, '--target', 'faulty');
    const [raises, grows, unpulled] = await Promise.all([
      run('raises.ipynb'),
      run('grows.ipynb', '--memory', '200Mi'),
      run('raises.ipynb', '--image', 'testbed.invalid/UPPER:1')
    ]);
    expect(raises).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/ZeroDivisionError[^]*wrote 1 file/)
    });
    expect(grows).toMatchObject({ status: 1, stderr: expect.stringMatching(/memory/) });
    expect(unpulled).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('cannot be pulled')
    });
    expect(await remote.leftovers()).toEqual([]);
  });

  test("says so, and soon ends, where the store's name means nothing", LONG, async ({ expect }) => {
    const remote = await rent('nameless');
    home.apply(remote.secret('nameless', { 'minio-remote-url': 'http://store.invalid:9000' }));
    const project = home.project({ 'n.ipynb': notebook(['print(1)']) });
    const { status, stderr } = await project.slipway('run', 'n.ipynb', '--target', 'nameless');
    expect(status).toBe(1);
    expect(stderr).toMatch(/On "nameless", the store at .*invalid.* waiting for it/);
    expect(stderr).toMatch(/does not know that name.*"minio-remote-url"/);
    expect(await remote.leftovers()).toEqual([]);
  });

  test('target is added, tested, changed and removed, and its token is never shown', async ({
    expect
  }) => {
    const remote = await rent('unused-4');
    remote.setQuota({ 'requests.nvidia.com/gpu': '4', 'requests.memory': '1Gi' });
    home.apply({ kind: 'Secret', metadata: { name: 'database' }, stringData: { url: 'x' } });
    const jupyter = await Jupyter.start(home.project({}));
    try {
      await jupyter.call('POST', 'connection', { context: 'testbed', namespace: home.name });
      const refused = async (method: string, route: string, body?: object) =>
        (await (await jupyter.fetch(method, route, body)).json()).message;
      const cluster = Object.entries(remote.values()).filter(([key]) => key.startsWith('remote-'));
      const target = { name: 'new', values: Object.fromEntries(cluster), usesHomeStore: true };
      expect(await jupyter.call('POST', 'targets/try', target)).toMatchObject({ status: 'ok' });
      expect(home.names('secrets')).not.toContain('new');
      const added = await jupyter.call('POST', 'targets', target);
      expect(added).toMatchObject({ name: 'new', namespace: remote.name, problem: null });
      expect((await jupyter.call('GET', 'targets/new')).quota).toEqual(
        expect.arrayContaining([
          { resource: 'requests.memory', used: 0, hard: 2 ** 30 },
          { resource: 'requests.nvidia.com/gpu', used: 0, hard: 4 }
        ])
      );
      expect(await refused('POST', 'targets', target)).toContain('already');

      const edit = (values: object) => ({ name: 'new', values, replace: true });
      const edited = await jupyter.call('POST', 'targets', edit({ 'default-image': 'python:3' }));
      expect(edited).toMatchObject({ defaultImage: 'python:3', problem: null });
      const moved = edit({ 'remote-host': 'https://elsewhere.invalid' });
      expect(await refused('POST', 'targets', moved)).toContain('no value for "remote-token"');

      expect(await refused('DELETE', 'targets/database')).toContain('not a burst target');
      await jupyter.call('DELETE', 'targets/new');
      expect(home.names('secrets')).not.toContain('new');
    } finally {
      await jupyter.stop();
    }
  });
});
