import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Remote } from '../support/burst';
import { IMAGES, NODE_ADDRESS, Profile, S3 } from '../support/cluster';
import { type Files, notebook, step } from '../support/notebooks';
import {
  compiledFor,
  makeWheels,
  PackageIndex,
  provideKernel,
  sourceProject
} from '../support/packages';
import { LONG } from '../support/tiers';

let profile: Profile;
beforeAll(async () => void (profile = await Profile.create()));
afterAll(() => profile.remove());

const run = (image: string) => ['run', 'n.ipynb', '--target', 'cluster', '--image', image];
const ONLY_ON_LINUX = 'driver; sys_platform == "linux" and python_version == "3.9"';
const WHEELS = [
  ...['1.0', '2.0'].map(version => ({ name: 'plain', version, needs: ['small'] })),
  ...['1.0', '2.0'].map(version => ({ name: 'small', version })),
  { name: 'fast', version: '1.0', tag: compiledFor() },
  { name: 'fast', version: '1.0', tag: compiledFor(9), needs: [ONLY_ON_LINUX] },
  { name: 'fast', version: '2.0', tag: compiledFor(9) },
  { name: 'driver', version: '5.0' },
  { name: 'later', version: '3.0', needs: ['small'] }
];

async function withIndex(files: Files) {
  const index = await PackageIndex.start(NODE_ADDRESS, WHEELS);
  onTestFinished(() => index.stop());
  const project = profile.project(files, index.variables);
  return { index, project, pip: provideKernel(project) };
}

test("another image gets the kernel's versions, by the index once and then from the store", async () => {
  const { index, project, pip } = await withIndex({
    'n.ipynb': notebook([
      'import plain, small, fast, driver\nprint(plain.VERSION, small.VERSION, fast.VERSION, fast.TAG)',
      '!python3 -m pip install -q later && plain-cli'
    ])
  });
  await pip('plain==1.0', 'small==1.0', 'fast==1.0');
  const byPods = () => index.served.filter(({ to }) => to !== NODE_ADDRESS).map(one => one.wheel);
  const printed = `1.0 1.0 1.0 ${compiledFor(9)}\nplain command 1.0`;

  expect((await project.output(...run(IMAGES.oldest))).trim()).toBe(printed);
  const fetched = [
    `fast-1.0-${compiledFor(9)}.whl`,
    'later-3.0-py3-none-any.whl',
    'driver-5.0-py3-none-any.whl'
  ];
  expect(byPods()).toEqual(fetched);

  const again = await project.slipway(...run(IMAGES.oldest));
  expect([again.stdout.trim(), byPods()]).toEqual([printed, fetched]);
  expect(again.stderr).toContain('Packages of the kernel (from the store)');
  expect(profile.names('jobs').filter(name => name.includes('survey'))).toEqual([]);
});

test('with no route from the pods, wheels, own code and %pip lines all work', LONG, async () => {
  const { index, project, pip } = await withIndex({
    ...sourceProject('../lib', 'mine', 'import fast\nfrom ._version import V', ['fast']),
    '../lib/src/mine/_version.py': 'V = "first"',
    '../.gitignore': '_version.py',
    '../.git/HEAD': '',
    ...sourceProject('copied', 'copied', 'V = "copied"'),
    ...sourceProject('../repository', 'cloned', 'V = "cloned"'),
    '../flat/pyproject.toml':
      '[project]\nname = "flat"\nversion = "1"\n[tool.setuptools]\npackages = ["flat"]\npackage-dir = {flat = "code"}',
    '../flat/code/__init__.py': 'V = "renamed"',
    'requirements.txt': '-e ../lib  # ours\r\nsmall==2.0\r\n'
  });
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
      cwd: `${project.top}/repository`
    });
  [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'All']
  ].forEach(args => git(...args));
  const repository = `git+file://${project.top}/repository`;
  await pip('fast==1.0', 'small==1.0', '-e', '../lib', '-e', '../flat', './copied', repository);
  project.write({
    'n.ipynb': notebook([
      step(
        'one',
        `%pip install -q -U ./copied ${repository}\n%pip install -q later -r requirements.txt`
      ),
      'import mine, copied, cloned, flat, later, small\nseen = [mine.V, copied.V, cloned.V, flat.V]',
      step('two', 'print(*seen, mine.fast.TAG, later.VERSION, small.VERSION)')
    ])
  });
  index.answers = address => address === NODE_ADDRESS;
  const last = async () => {
    const { stdout, stderr } = await project.slipway(...run(IMAGES.oldest), '--reuse');
    expect(stdout + stderr).not.toMatch(/ERROR|ended with status|failed/);
    return stdout.trim().split('\n').at(-1);
  };
  expect(await last()).toBe(`first copied cloned renamed ${compiledFor(9)} 3.0 2.0`);
  project.write({ '../lib/src/mine/_version.py': 'V = "edited"' });
  expect(await last()).toMatch(/^edited copied/);
});

test("what cannot be had fails by name before the first cell; the image's own is fine", async () => {
  const project = profile.project({});
  const folder = makeWheels([
    { name: 'rare', version: '1.0', tag: compiledFor() },
    { name: 'pandas', version: '0.1', tag: compiledFor() }
  ]);
  await provideKernel(project)('--no-index', '--find-links', folder, 'rare', 'pandas==0.1');
  const outcome = (...cells: string[]) => {
    const name = `n${project.stored().length}-${cells.join().length}.ipynb`;
    project.write({ [name]: notebook(['print("began")', ...cells]) });
    return project.slipway(...run(IMAGES.plain).with(1, name));
  };
  const [rare, unknown, lenient] = await Promise.all([
    outcome('import rare'),
    outcome('import nowhere'),
    outcome(
      'import pandas, wheel\ntry:\n    import rare\nexcept ImportError:\n    print("without")'
    )
  ]);
  expect(rare).toMatchObject({ status: 1, stdout: '' });
  expect(rare.stderr).toMatch(/lacks rare 1\.0, which cannot be had \(no wheel for cpython-312/);
  expect(unknown).toMatchObject({ status: 1, stdout: '' });
  expect(unknown.stderr).toContain('imports nowhere, which neither the kernel nor the image has');
  expect(lenient).toMatchObject({ status: 0, stdout: 'began\nwithout\n' });
  expect(lenient.stderr).toMatch(/Warning: the image's version stands in .*pandas \S+ for 0\.1/);
});

test('a training that bursts gets its packages on each node', LONG, async () => {
  const remote = await Remote.create(S3.AWS_ENDPOINT_URL);
  onTestFinished(() => remote.remove());
  const { index, project, pip } = await withIndex({
    'n.ipynb': notebook(['import plain, fast\nprint(plain.VERSION, fast.TAG)'])
  });
  await pip('plain==1.0', 'fast==1.0');
  index.answers = address => address === NODE_ADDRESS;
  profile.apply(remote.secret('rented'));
  const there = ['--target', 'rented', '--image', IMAGES.oldest];
  expect(
    await project.output('run', 'n.ipynb', ...there, '--framework', 'pytorch', '--nodes', '2')
  ).toBe(`1.0 ${compiledFor(9)}\n`);
});
