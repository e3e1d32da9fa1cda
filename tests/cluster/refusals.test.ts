import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { API_SERVER, IMAGES, NODE_ADDRESS, Profile } from '../support/cluster';
import { notebook } from '../support/notebooks';

let profile: Profile;
beforeAll(async () => {
  profile = await Profile.create();
  profile.setQuota({ 'requests.cpu': '1' });
});
afterAll(() => profile.remove());

interface ICase {
  says: RegExp;
  compute?: object;
  options?: string[];
  env?(): NodeJS.ProcessEnv;
}

const CLOSED_PORT = 9;
const CASES: Record<string, ICase> = {
  'no image': { compute: { image: '' }, says: /No image is chosen.*--image/ },
  'more than the quota': {
    compute: { cpu: '2' },
    says: /Needs 2 CPUs.*kf-resource-quota/
  },
  'a missing secret': {
    compute: { secrets: [{ name: 'absent' }] },
    says: /no Secret "absent"; create it/
  },
  'a missing claim': {
    compute: { volumes: [{ claim: 'absent', path: '/d' }] },
    says: /no volume claim "absent"; create it/
  },
  'a missing pull secret': {
    options: ['--pull-secret', 'registry'],
    says: /no Secret "registry"; create it/
  },
  'a missing PodDefault': {
    options: ['--pod-default', 'proxy'],
    says: /no PodDefault "proxy"; remove it/
  },
  'a missing priority class': {
    options: ['--priority', 'urgent'],
    says: /no priority class "urgent"; choose another/
  },
  'a queue without Kueue': {
    options: ['--queue', 'team'],
    says: /no Kueue queue "team"; choose no queue/
  },
  'a TrainJob without a runtime': {
    options: ['--framework', 'pytorch', '--runtime', 'absent'],
    says: /no training runtime "absent"; /
  },
  "another team's namespace": {
    options: ['--namespace', 'kubeflow'],
    says: /default-editor may not \w+ \w+ in namespace "kubeflow"; choose/
  },
  'an unknown context': {
    options: ['--context', 'prod'],
    says: /no context "prod"; choose one of testbed/
  },
  'an expired token': {
    env: () => ({ KUBECONFIG: profile.kubeconfig({ user: { token: 'old' } }) }),
    says: /does not accept the credentials.*sign in again/
  },
  'an unreachable cluster': {
    env: () => ({
      KUBECONFIG: profile.kubeconfig({ server: API_SERVER.replace('6443', String(CLOSED_PORT)) })
    }),
    says: /cluster at .* cannot be reached \(connection refused\); check/
  },
  'an unreachable store': {
    env: () => ({ AWS_ENDPOINT_URL: `http://${NODE_ADDRESS}:${CLOSED_PORT}` }),
    says: /store at .* cannot be reached \(connection refused\); check/
  },
  'wrong store keys': {
    env: () => ({ AWS_SECRET_ACCESS_KEY: 'wrong' }),
    says: /does not accept the keys.*correct AWS_ACCESS_KEY_ID/
  },
  'a missing bucket': {
    env: () => ({ SLIPWAY_STORE: 's3://absent/x' }),
    says: /no bucket "absent"; create it/
  },
  'a folder as the store': {
    env: () => ({ SLIPWAY_STORE: '/tmp/store' }),
    says: /Pods cannot reach the store \/tmp\/store/
  },
  'no store': { env: () => ({ SLIPWAY_STORE: '' }), says: /has no store for runs; create a claim/ }
};

test.each(Object.entries(CASES))(
  '%s is refused in one sentence, and leaves nothing',
  async (_, { says, compute, options = [], env }) => {
    const slipway = { version: 1, compute: { image: IMAGES.plain, cpu: '100m', ...compute } };
    const project = profile.project({ 'n.ipynb': notebook(['print(1)'], { slipway }) }, env?.());
    const { status, stdout, stderr } = await project.slipway(
      'run',
      'n.ipynb',
      '--target',
      'cluster',
      ...options
    );
    expect(stderr).toMatch(says);
    expect({ status, stdout, lines: stderr.trim().split('\n').length }).toEqual({
      status: 2,
      stdout: '',
      lines: 1
    });
    expect(profile.leftovers()).toEqual([]);
    expect(project.stored()).toEqual([]);
  }
);

test('a step without a size gets what the quota demands, and no limit', async () => {
  const own = await Profile.create();
  onTestFinished(() => own.remove());
  own.setQuota({ 'requests.cpu': '1', memory: '16Gi' });
  const project = own.project({ 'n.ipynb': notebook(['print(6 * 7)']) });
  const options = ['--target', 'cluster', '--image', IMAGES.plain];
  expect(await project.slipway('run', 'n.ipynb', ...options)).toMatchObject({
    status: 0,
    stdout: '42\n'
  });
  const [job] = JSON.parse(own.kubectl('get', 'jobs', '--output=json')).items;
  expect(job.spec.template.spec.containers[0].resources).toEqual({
    requests: { cpu: '250m', memory: '1Gi' }
  });
});

test('doctor passes for default-editor and names the Kubeflow APIs', async () => {
  const checks = await profile.project({}).json('doctor', '--target', 'cluster');
  expect(
    Object.fromEntries(checks.map((check: { name: string }) => [check.name, check]))
  ).toMatchObject({
    Credentials: {
      status: 'ok',
      detail: expect.stringContaining(`${profile.name}:default-editor`)
    },
    Rights: { status: 'ok' },
    'Cluster store': { status: 'ok' },
    'Default image': { status: 'warning' },
    'Kubeflow APIs': {
      status: 'ok',
      detail: expect.stringMatching(/PyTorchJob, TFJob, TrainJob.*Absent: none/)
    }
  });
});

test('doctor names the rights that an account lacks, with the fix', async () => {
  const project = profile.project(
    {},
    { KUBECONFIG: profile.kubeconfig({ user: { token: profile.token('default') } }) }
  );
  const { status, stdout } = await project.slipway('doctor', '--target', 'cluster');
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /failed +Rights: .*jobs \(create, get.*\n +Choose your own namespace, or ask an admin/
  );
});
