import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PLUGIN_ID } from '../../src/contract/settings';
import { Remote } from '../support/burst';
import { IMAGES, Profile, S3 } from '../support/cluster';
import { notebook, parameters, step, writeFiles } from '../support/notebooks';
import { runTaskPod } from '../support/task-pod';
import { LONG } from '../support/tiers';

let profile: Profile;
let remote: Remote;
beforeAll(async () => {
  [profile, remote] = await Promise.all([Profile.create(), Remote.create(S3.AWS_ENDPOINT_URL)]);
  profile.apply(remote.secret('rented'), remote.secret('half', { 'remote-token': undefined }));
});
afterAll(() => {
  profile.remove();
  remote.remove();
});

const INPUTS = { numbers: '[1, 2, 3]', 'files/part-7.txt': 'from a folder' };

async function exported(compute: object = {}) {
  const project = profile.project({
    'n.ipynb': notebook([
      parameters('factor = 1'),
      step('prepare', 'import os\nnumbers = [0]\nfor n in numbers: open(f"part-{n}.txt", "w")'),
      step(
        'train',
        `import glob, sys
[text] = [open(name).read() for name in glob.glob("part-*.txt")]
is_home = os.path.exists("/var/run/secrets/kubernetes.io")
open("model.pt", "w").write(f"{sum(numbers) * factor} {text}, at home: {is_home}")
print("Python", *sys.version_info[:2])`,
        { training: { framework: 'pytorch', nodes: 2, kind: 'job' }, compute }
      )
    ])
  });
  writeFiles(path.join(project.top, 'home/.jupyter/lab/user-settings'), {
    [`${PLUGIN_ID.replace(':', '/')}.jupyterlab-settings`]: {
      defaultImage: IMAGES.oldest,
      relayImage: IMAGES.notebook
    }
  });
  const yaml = await project.output('compile', 'n.ipynb', '--to', 'component', '--step', 'train');
  return (secret?: string, train_parameters = {}) => {
    const values = secret === undefined ? {} : { cluster_configuration_secret: secret };
    return runTaskPod(profile, yaml, { ...values, train_parameters }, INPUTS);
  };
}

test(
  'an exported training takes its inputs to the target that it is given, and its model back',
  LONG,
  async () => {
    const run = await exported();
    const [away, half] = await Promise.all([run(' rented\n', { factor: 7 }), run('half')]);
    expect(away.phase, away.log).toBe('Succeeded');
    expect(away.log).toMatch(/It bursts to "rented"[^]*Python 3 12/);
    expect(away.read('model')).toBe('42 from a folder, at home: False');
    expect(await remote.leftovers()).toEqual([]);

    expect(half.phase).toBe('Failed');
    expect(half.log).toContain('The Secret "half" has no value for "remote-token"');
    expect(profile.names('jobs')).toEqual([]);
  }
);

test(
  'one that was exported for a target runs there, or at home if it is told to',
  LONG,
  async () => {
    const run = await exported({ burst: 'rented' });
    const [away, home] = await Promise.all([run(), run('')]);
    expect([away.phase, home.phase], away.log + home.log).toEqual(['Succeeded', 'Succeeded']);
    expect(away.read('model')).toBe('6 from a folder, at home: False');
    expect(home.read('model')).toBe('6 from a folder, at home: True');
    expect(home.log).toContain('Python 3 9');
  }
);

test('with no target it overflows, if it was exported so', LONG, async () => {
  const run = await exported({ overflow: ['rented'], gpus: '1' });
  profile.setQuota({ 'requests.nvidia.com/gpu': '0' });
  const { phase, log } = await run();
  expect(phase, log).toBe('Succeeded');
  expect(log).toMatch(/It bursts to "rented". At home: .*gpu/i);
});

test('a target that it cannot have fails the task, and nothing runs at home', LONG, async () => {
  const run = await exported({ secrets: [{ name: 'half', key: 'minio-url' }] });
  const [absent, odd, tied] = await Promise.all(
    ['in-cluster', '../a; b', 'rented'].map(secret => run(secret))
  );
  expect(absent.log).toContain('has no Secret "in-cluster" to burst to');
  expect(odd.log).toContain('has no Secret "../a; b" to burst to');
  expect(tied.log).toContain('uses the Secret "half" at home, and so cannot run on "rented"');
  expect([absent, odd, tied].map(({ phase }) => phase)).toEqual(['Failed', 'Failed', 'Failed']);
});
