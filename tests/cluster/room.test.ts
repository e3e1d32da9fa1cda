import { afterAll, beforeAll, expect, test } from 'vitest';
import { IMAGES, Profile } from '../support/cluster';
import { LONG } from '../support/tiers';
import { SAYS_ITS_RANK, User } from '../support/user';

const SMALL = { cpu: '300m', memory: '300Mi' };

let profile: Profile;
let user: User;

/** A job of somebody's whose pod is charged to the quota, and never takes a node. */
function hold(name: string, resources: object): void {
  const spec = {
    schedulingGates: [{ name: 'example.com/held' }],
    containers: [{ name: 'main', image: IMAGES.plain, resources: { limits: resources } }]
  };
  const labels = { 'training.kubeflow.org/job-name': name };
  profile.apply({ kind: 'Pod', metadata: { name: `${name}-master-0`, labels }, spec });
}

beforeAll(async () => {
  profile = await Profile.create();
  profile.setQuota({ 'requests.nvidia.com/gpu': '4', 'requests.cpu': '1' });
  hold('resnet-7', { 'nvidia.com/gpu': '3', cpu: '500m' });
  user = await User.connect(profile.project({}), IMAGES.plain);
});
afterAll(async () => {
  await user.jupyter.stop();
  profile.remove();
});

test('a job that is too large now or for good is refused whole, with the largest size that fits', async () => {
  const before = profile.leftovers();
  const busy = { compute: { cpu: '100m', gpus: 2 } };
  const { steps, refusal, yaml } = await user.preflight([SAYS_ITS_RANK], busy);
  expect(refusal).toMatch(/^Needs 4 GPUs; 1 of 4 is free; resnet-7 holds 3\..* wait for room/);
  expect(steps[0].room).toMatchObject({ verdict: 'busy', largest: { nodes: 1, gpus: 1 } });
  expect(yaml).toContain('completionMode: Indexed');
  expect(yaml).not.toContain('testbed-secret');
  await expect(user.train([SAYS_ITS_RANK], busy)).rejects.toThrow(`409 ${refusal}`);

  const never = { compute: { cpu: '100m', gpus: 3 } };
  await expect(user.train([SAYS_ITS_RANK], never)).rejects.toThrow(/400 Needs 6 GPUs.*\b4\b/);
  expect(profile.leftovers()).toEqual(before);
  expect((await user.jupyter.call('GET', 'runs')).runs).toEqual([]);
});

test('access modes decide where the pods of a claim may run', async () => {
  const claim = (name: string, mode: string) => {
    const spec = { accessModes: [mode], resources: { requests: { storage: '1Gi' } } };
    profile.apply({ kind: 'PersistentVolumeClaim', metadata: { name }, spec });
    const volumes = [{ claim: name, path: '/data' }];
    return user.preflight([SAYS_ITS_RANK], { compute: { cpu: '100m', volumes } });
  };
  expect((await claim('one-pod', 'ReadWriteOncePod')).refusal).toContain(
    'serves one pod at a time'
  );
  expect((await claim('read', 'ReadOnlyMany')).refusal).toContain('mount it read-only');
  expect(await claim('one-node', 'ReadWriteOnce')).toMatchObject({
    refusal: null,
    warnings: [expect.stringContaining('all 2 pods must fit on one machine')],
    yaml: expect.stringContaining('topologyKey: kubernetes.io/hostname')
  });
  expect(await claim('shared', 'ReadWriteMany')).toMatchObject({ refusal: null, warnings: [] });
});

test('jobs that wait for room start whole, one after the other', LONG, async () => {
  const waiting = { compute: SMALL, wait: true };
  const [first, second, third] = await Promise.all(
    [1, 2, 3].map(() => user.train([SAYS_ITS_RANK], waiting))
  );
  await expect
    .poll(() => user.run(first))
    .toMatchObject({
      state: 'pending',
      reason: expect.stringMatching(/waits for room.*resnet-7 holds/)
    });
  expect(profile.names('jobs')).toEqual([]);
  await user.act(third, 'cancel');

  profile.kubectl('delete', 'pod', 'resnet-7-master-0');
  const states = () =>
    Promise.all([first, second, third].map(async id => (await user.run(id)).state));
  await expect.poll(states, { timeout: 150_000 }).toEqual(['succeeded', 'succeeded', 'cancelled']);
  expect(
    profile.kubectl('get', 'events', '--field-selector=reason=FailedCreate', '--output=name')
  ).toBe('');
  expect(profile.names('configmaps')).not.toContain('slipway-turn');
});
