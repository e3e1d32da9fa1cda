import { existsSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import type { DataPath } from '../../src/contract/data';
import { Remote } from '../support/burst';
import { IMAGES, Profile, S3 } from '../support/cluster';
import { NotebookServer, provideKubeflowStore } from '../support/notebook-server';
import { notebook, step } from '../support/notebooks';
import { LONG } from '../support/tiers';

let profile: Profile;
beforeEach(async () => void (profile = await Profile.create()));
afterEach(() => profile.remove());

const CLUSTER = ['--target', 'cluster'];
const states = (paths: DataPath[]) => Object.fromEntries(paths.map(one => [one.name, one.state]));

function mountedClaims(id: string): string[] {
  const { volumes } = profile.get('job', id).spec.template.spec;
  return volumes
    .flatMap((one: (typeof volumes)[0]) => one.persistentVolumeClaim?.claimName ?? [])
    .sort();
}

async function succeeded({ routes }: NotebookServer, cells: object, more: object = {}) {
  const request = { requestId: `${Math.random()}`, path: 'project/n.ipynb', target: 'cluster' };
  const { id } = await routes.call('POST', 'runs', { ...request, notebook: cells, ...more });
  await expect.poll(async () => (await routes.call('GET', `runs/${id}`)).finished).not.toBeNull();
  const run = await routes.call('GET', `runs/${id}`);
  expect([run.state, run.reason]).toEqual(['succeeded', null]);
  return run;
}

test('ignored data, a path in .env, and one file by two spellings all work', LONG, async () => {
  provideKubeflowStore(profile);
  profile.createClaim('data', { 'sales/a.csv': 'sales' });
  const server = await NotebookServer.start(profile, {
    claims: { '/data': 'data' },
    files: {
      'project/.gitignore': '/raw/\nmodel.bin',
      'project/raw/a.csv': 'raw',
      'project/model.bin': 'old',
      'project/.env': 'DATA_DIR=/data/sales\nDB_PASSWORD=/Zq81xKw0PbT5rLmN'
    }
  });
  const cells = [
    'import glob, os\nfolder = open(".env").readline().strip().partition("=")[2]',
    'os.makedirs("made", exist_ok=True); open("made/m.txt", "w").write("made"); open("model.bin", "w").write("new")',
    'names = [*glob.glob("raw/*.csv"), folder + os.sep + os.listdir(folder)[0], "/home/jovyan/project/made/m.txt", "model.bin"]',
    'print(*(open(name).read() for name in names), len(glob.glob("/home/jovyan/project/*.log")))'
  ];
  writeFileSync(path.join(server.home, 'project/n.ipynb'), JSON.stringify(notebook(cells)));
  const run = await server.slipway('run', 'project/n.ipynb', ...CLUSTER, '--send', '.env');
  expect(run).toMatchObject({ status: 0, stdout: 'raw sales made new 0\n' });
  expect(run.stderr).toContain('will not find what it writes by a relative path');
  expect(readFileSync(path.join(server.home, 'project/model.bin'), 'utf8')).toBe('old');
  const copy = await server.slipway('plan', 'project/n.ipynb', ...CLUSTER, '--copy', '.env');
  expect([copy.status, copy.stderr]).toEqual([2, expect.stringContaining('holds credentials')]);
});

test("the server's volumes are mounted where the code uses them", async () => {
  provideKubeflowStore(profile);
  const data = profile.createClaim('data', { 'rows.csv': 'rows', 'by/2024.csv': 'year' });
  const cache = profile.createClaim('cache');
  profile.createClaim('unused');
  const server = await NotebookServer.start(profile, {
    claims: { '/data': 'data', '/unused': 'unused' },
    env: [{ name: 'BY_YEAR', value: '/data/by' }],
    files: { 'notes.txt': 'notes', 'project/small.txt': 'small', 'project/big/part': '' }
  });
  truncateSync(path.join(server.home, 'project/big/part'), 150e6);
  symlinkSync('/data', path.join(server.home, 'project/linked'));
  await server.exec('sh', '-c', 'mkdir /tmp/own && printf disk > /tmp/own/x.txt');
  const cells = notebook(
    [
      `import os
from pathlib import Path
year = 2000 + 24
seen = [open(name).read() for name in (
    "/data/rows.csv", os.path.join(os.environ["BY_YEAR"], f"{year}.csv"), Path.home() / "notes.txt",
    "linked/rows.csv", "small.txt", "/tmp/own/x.txt")]
seen.append(str(os.path.getsize("big/part")))
open("made.txt", "w").write("made")
seen.append(open("/home/jovyan/project/made.txt").read())
open("/data/seen.txt", "w").write(" ".join(seen))
for variable in "HF_HOME", "TORCH_HOME": os.makedirs(os.environ[variable])`
    ],
    { slipway: { compute: { modelCache: 'cache' } } }
  );
  const plan = await server.routes.call('POST', 'plan', {
    path: 'project/n.ipynb',
    notebook: cells,
    target: 'cluster'
  });
  expect(states(plan.data.paths)).toMatchObject({
    '/data/by': 'mounted',
    '~/notes.txt': 'mounted',
    'big/part': 'mounted',
    '/tmp/own/x.txt': 'bundled'
  });
  expect(plan.files).toMatchObject({ count: 2, bytes: 9 });
  expect(plan.data.offers).toMatchObject([
    { volume: 'workspace', why: 'one-node', size: { bytes: 150e6 + 5 } },
    { volume: 'data', why: 'one-node', size: { bytes: 8 } }
  ]);

  const { id, artifacts } = await succeeded(server, cells);
  expect(readFileSync(path.join(data, 'seen.txt'), 'utf8')).toBe(
    'rows year notes rows small disk 150000000 made'
  );
  expect(['huggingface', 'torch'].map(name => existsSync(path.join(cache, name)))).toEqual([
    true,
    true
  ]);
  expect([mountedClaims(id), artifacts]).toEqual([['cache', 'data', 'workspace'], []]);
  expect(JSON.stringify(profile.get('job', id).spec.template.spec.affinity)).toContain('["node"]');
});

test(
  'a job that does not fit beside the server is offered a copy, which frees it',
  LONG,
  async () => {
    provideKubeflowStore(profile);
    const data = profile.createClaim('data', {
      'set/a.txt': 'a',
      'set/b.txt': 'b',
      'other.txt': 'c'
    });
    const cells = [
      'import os\nfolder = "/data/set"\ntext = "".join(open(os.path.join(folder, name)).read() for name in sorted(os.listdir(folder)))',
      'open("/data/joined.txt", "w").write(text)\nprint(text)'
    ];
    const server = await NotebookServer.start(profile, {
      claims: { '/data': 'data' },
      files: {
        'project/n.ipynb': notebook(cells),
        'project/home.ipynb': notebook([
          'import os, sys\nprint(open(os.path.expanduser("~/.note")).read(), [p for p in sys.path if "jovyan" in p])'
        ]),
        '.note': 'home',
        '.local/lib/python3.12/site-packages/other.py': ''
      }
    });
    const run = ['run', 'project/n.ipynb', ...CLUSTER];
    const waiting = (await server.slipway(...run, '--cpu', '900', '--detach')).stdout.trim();
    await server.routes.call('POST', 'wake', {});
    await expect
      .poll(async () => (await server.routes.call('GET', `runs/${waiting}`)).reason)
      .toMatch(/too little free CPU.*"data" ties it.*copy \(2 B\).*--copy \/data\/set\.$/);
    await server.routes.call('POST', `runs/${waiting}/cancel`);

    const copied = await succeeded(server, notebook(cells, { slipway: { copy: ['/data/set'] } }));
    expect(mountedClaims(copied.id)).toEqual([]);
    expect(copied.artifacts).toMatchObject([{ name: '/data/joined.txt', size: 2 }]);
    expect(existsSync(path.join(data, 'joined.txt'))).toBe(false);

    expect((await server.slipway(...run, '--reuse')).stdout).toBe('ab\n');
    writeFileSync(path.join(data, 'set/b.txt'), 'B');
    expect((await server.slipway(...run, '--reuse')).stdout).toBe('aB\n');
    const home = await server.slipway(
      'run',
      'project/home.ipynb',
      ...CLUSTER,
      '--image',
      IMAGES.plain
    );
    expect(home.stdout).toBe('home []\n');
  }
);

test(
  "a laptop's files are at their paths in every step, also for a burst's user",
  LONG,
  async () => {
    const remote = await Remote.create(S3.AWS_ENDPOINT_URL);
    profile.apply(remote.secret('away', { 'default-image': IMAGES.plain }));
    const project = profile.project({
      '../sets/a.txt': 'a',
      '../home/data/b.txt': 'b',
      '../out/.keep': '',
      'own.txt': 'own'
    });
    const at = (name: string) => JSON.stringify(path.join(project.top, name));
    const reads = `print(open(${at('sets/a.txt')}).read(), open(os.path.expanduser("~/data/b.txt")).read(), open(${at('work/own.txt')}).read())`;
    project.write({
      'n.ipynb': notebook([
        step(
          'one',
          `import os\n${reads}\nopen(${at('work/made.txt')}, "w").write("made")\nopen(${at('out/model')}, "w").write("model");`
        ),
        step(
          'two',
          `${reads}\nprint(open("made.txt").read(), open(${at('out/model')}).read(), os.getuid() > 0)`,
          { compute: { burst: 'away' } }
        )
      ])
    });
    try {
      const run = ['run', 'n.ipynb', ...CLUSTER, '--image', IMAGES.plain, '--reuse'];
      expect(await project.output(...run)).toBe('a b own\na b own\nmade model True\n');
      project.write({ '../sets/a.txt': 'A' });
      expect(await project.output(...run)).toBe('A b own\nA b own\nmade model True\n');
    } finally {
      remote.remove();
    }
  }
);
