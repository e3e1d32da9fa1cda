import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { IMAGES, Profile, S3 } from '../support/cluster';
import { notebook, parameters } from '../support/notebooks';
import type { Project } from '../support/project';
import { LONG } from '../support/tiers';

let profile: Profile;
beforeAll(async () => void (profile = await Profile.create()));
afterAll(() => profile.remove());

const CLUSTER = ['--target', 'cluster'];
const RUN = ['n.ipynb', ...CLUSTER, '--image', IMAGES.plain];
const FOREVER =
  'open("checkpoint.txt", "w").write("half")\nprint("working")\nimport time; time.sleep(600)';
const withCompute = (cells: string[], compute: object) => ({
  'n.ipynb': notebook(cells, { slipway: { version: 1, compute } })
});
const latest = async (project: Project) => (await project.json('runs', ...CLUSTER))[0];
const fileNames = async (project: Project, id: string) =>
  (await project.json('artifacts', id, ...CLUSTER)).map((file: { name: string }) => file.name);
const untilPrinted = (project: Project, id: string, text: string) =>
  expect.poll(() => project.output('logs', id, ...CLUSTER)).toContain(text);

describe('a run on the cluster', () => {
  test.each([IMAGES.plain, IMAGES.oldest, IMAGES.notebook])(
    'runs magics, await, modules and data in %s',
    async image => {
      const project = profile.project({
        'Größe 分析 (1).ipynb': notebook([
          parameters('label = "x"'),
          'import asyncio, helper\nawait asyncio.sleep(0)\nwords = !cat data/in.txt',
          '%%time\ntotal = helper.double(21)',
          'print("RESULT", label, words, total)'
        ]),
        'helper.py': 'def double(x): return 2 * x',
        'data/in.txt': 'bundled'
      });
      const label = '$(HOME) $$ {{x}} "é"';
      const stdout = await project.output(
        'run',
        'Größe 分析 (1).ipynb',
        ...CLUSTER,
        '--image',
        image,
        '--param',
        `label=${label}`
      );
      expect(stdout).toContain(`RESULT ${label} ['bundled'] 42\n`);
    }
  );

  test('gets its compute, environment, secrets and volumes, and not the keys of the store', async () => {
    const volume = profile.createClaim('data', { 'rows.txt': 'from the claim' });
    profile.apply({ kind: 'Secret', metadata: { name: 'api' }, stringData: { API_TOKEN: 'hush' } });
    const project = profile.project(
      withCompute(
        [
          'import os\nprint(os.environ["NOTE"], os.environ["API_TOKEN"], open("/secrets/API_TOKEN").read())',
          'print(open("/data/rows.txt").read(), os.access("/same/rows.txt", os.W_OK))\nopen("/data/out.txt", "w").write("kept there");',
          `print(any("${S3.AWS_SECRET_ACCESS_KEY}"[:11] in value for value in os.environ.values()))`
        ],
        {
          cpu: 0.5,
          memory: '300Mi',
          gpus: 1,
          env: [{ name: 'NOTE', value: '$(PATH) $$x $' }],
          secrets: [{ name: 'api' }, { name: 'api', path: '/secrets' }],
          volumes: [
            { claim: 'data', path: '/data' },
            { claim: 'data', path: '/same', readOnly: true }
          ]
        }
      )
    );
    expect(await project.output('run', ...RUN)).toBe(
      '$(PATH) $$x $ hush hush\nfrom the claim False\nFalse\n'
    );
    expect(readFileSync(path.join(volume, 'out.txt'), 'utf8')).toBe('kept there');

    const { id } = await latest(project);
    const job = profile.get('job', id);
    const amounts = { cpu: '500m', memory: '300Mi', 'nvidia.com/gpu': '1' };
    expect(job.spec.template.spec.containers[0].resources).toEqual({
      requests: amounts,
      limits: amounts
    });
    expect(JSON.stringify(job)).not.toContain(S3.AWS_SECRET_ACCESS_KEY);
    expect(profile.get('secret', `${id}-store`).metadata.ownerReferences).toMatchObject([
      { uid: job.metadata.uid }
    ]);
    expect(await fileNames(project, id)).toEqual([]);
  });

  test('keeps the log and files of a failure after its pod is gone', async () => {
    const project = profile.project({
      'n.ipynb': notebook([
        'open("part.txt", "w").write("a")\nopen("/tmp/model.bin", "w").write("b")\nprint("before")',
        'x = 1\n1 / 0'
      ])
    });
    const { status, stderr } = await project.slipway('run', ...RUN, '--output', 'out.ipynb');
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining('ZeroDivisionError in cell 2, line 2')
    ]);
    expect(JSON.parse(project.read('out.ipynb')).cells[1].outputs[0].ename).toBe(
      'ZeroDivisionError'
    );

    const { id } = await latest(project);
    profile.kubectl('delete', 'job', id, '--cascade=foreground');
    expect(await project.output('logs', id, ...CLUSTER)).toBe('before\n');
    expect(await fileNames(project, id)).toEqual(['/tmp/model.bin', 'part.txt']);
    expect(await latest(project)).toMatchObject({ state: 'failed' });
  });

  test('moves files larger than one S3 part both ways', LONG, async () => {
    const data = randomBytes(40 << 20);
    const project = profile.project({
      'n.ipynb': notebook(['open("out.bin", "wb").write(open("in.bin", "rb").read()[::-1]);']),
      'in.bin': data
    });
    await project.output('run', ...RUN);
    const [file] = await project.json('artifacts', (await latest(project)).id, ...CLUSTER);
    const sha256 = createHash('sha256').update(data.reverse()).digest('hex');
    expect(file).toMatchObject({
      name: 'out.bin',
      sha256,
      uri: `${project.env.SLIPWAY_STORE}/v1/blobs/${sha256.slice(0, 2)}/${sha256}`
    });
    const keys = `${S3.AWS_ACCESS_KEY_ID}:${S3.AWS_SECRET_ACCESS_KEY}`;
    const url = file.uri.replace('s3:/', S3.AWS_ENDPOINT_URL);
    await project.start('curl', [
      '--aws-sigv4',
      'aws:amz:us-east-1:s3',
      '--user',
      keys,
      '--output',
      'back.bin',
      url
    ]).done;
    expect(readFileSync(path.join(project.folder, 'back.bin')).equals(data)).toBe(true);
  });

  test('keeps its files when cancelled, and frees the cluster', async () => {
    const project = profile.project({ 'n.ipynb': notebook([FOREVER]) });
    const id = await project.detach(...RUN);
    await untilPrinted(project, id, 'working');
    expect(await latest(project)).toMatchObject({ id, state: 'running' });
    await project.output('cancel', id, ...CLUSTER);
    expect(await latest(project)).toMatchObject({ state: 'cancelled' });
    expect(await fileNames(project, id)).toEqual(['checkpoint.txt']);
    await expect.poll(() => profile.leftovers().filter(name => name.startsWith(id))).toEqual([]);
  });

  test('fails, with its files kept, when someone deletes its pod', async () => {
    const project = profile.project({ 'n.ipynb': notebook([FOREVER]) });
    const id = await project.detach(...RUN);
    await untilPrinted(project, id, 'working');
    profile.kubectl('delete', 'pod', '--selector', `job-name=${id}`);
    expect(await latest(project)).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('stopped from outside')
    });
    expect(await fileNames(project, id)).toEqual(['checkpoint.txt']);
  });

  test('says that it ran out of memory', async () => {
    const project = profile.project(
      withCompute(
        ['print("start")', 'hoard = [b"x" * 10**7 + bytes([i % 256]) for i in range(200)]'],
        { memory: '200Mi' }
      )
    );
    const { status, stderr } = await project.slipway('run', ...RUN);
    expect([status, stderr]).toEqual([1, expect.stringContaining('ran out of memory')]);
  });

  test.each([
    [
      ['--image', 'testbed.invalid/absent:1'],
      'The image testbed.invalid/absent:1 cannot be pulled'
    ],
    [['--gpus', '64'], 'too little free nvidia.com/gpu']
  ])('says why it waits with %j, and can be cancelled', async (options, reason) => {
    const project = profile.project({ 'n.ipynb': notebook(['1']) });
    const id = await project.detach(...RUN, ...options);
    await expect
      .poll(() => latest(project))
      .toMatchObject({ state: 'pending', reason: expect.stringContaining(reason) });
    await project.output('cancel', id, ...CLUSTER);
    expect(await latest(project)).toMatchObject({ state: 'cancelled' });
  });

  test('gives up on an image that can never be pulled, and frees the cluster', async () => {
    const project = profile.project({ 'n.ipynb': notebook(['1']) });
    const { status, stderr } = await project.slipway(
      'run',
      ...RUN,
      '--image',
      'testbed.invalid/UPPER:1'
    );
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/failed after .* cannot be pulled/)
    ]);
    expect(profile.names('jobs')).not.toContain((await latest(project)).id);
  });

  test('says so when the image has no Python', async () => {
    const project = profile.project(
      withCompute(['1'], { env: [{ name: 'PATH', value: '/nowhere' }] })
    );
    const { status, stderr } = await project.slipway('run', ...RUN);
    expect([status, stderr]).toEqual([1, expect.stringContaining('has no python3 on its PATH')]);
  });

  test('shares a store with local runs without mixing them up', async () => {
    const project = profile.project({
      'n.ipynb': notebook(['open("a.txt", "w").write("a")\nprint("here")'])
    });
    expect(await project.output('run', 'n.ipynb')).toBe('here\n');
    const [{ id }] = await project.json('runs');
    expect(await project.json('artifacts', id)).toMatchObject([
      { name: 'a.txt', uri: expect.stringMatching(/^s3:/) }
    ]);
    expect(await project.json('runs', ...CLUSTER)).toEqual([]);
    expect((await project.slipway('cancel', id, ...CLUSTER)).stderr).toContain(
      'use --target local'
    );
  });
});
