import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Volume } from '../../src/contract/volumes';
import { IMAGES, Profile, S3 } from '../support/cluster';
import { User } from '../support/user';
import { admit, shareWith } from '../support/workspace';

let profile: Profile;
let user: User;
beforeAll(async () => {
  profile = await Profile.create();
  user = await User.connect(profile.project({}), IMAGES.plain);
});
afterAll(async () => {
  await user.jupyter.stop();
  profile.remove();
});

const call = (method: string, route: string, body?: object) =>
  user.jupyter.call(method, route, body);
const server = (name: string, fields: object = {}) => ({
  requestId: crypto.randomUUID(),
  name,
  image: IMAGES.notebook,
  cpu: '100m',
  memory: '256Mi',
  workspace: { size: '1Gi' },
  ...fields
});
const create = (name: string, fields?: object) => call('POST', 'servers', server(name, fields));
const listed = async (route: string, name: string) =>
  (await call('GET', route)).items.find((one: { name: string }) => one.name === name);
const made = (name: string) =>
  profile.names('notebooks,pvc,tensorboards,poddefaults').filter(one => one.startsWith(name));
const withQuota = async (hard: Record<string, string>, work: () => Promise<void>) => {
  profile.setQuota(hard);
  await work().finally(() => profile.kubectl('delete', 'resourcequota', '--all'));
};

test('a create that fails halfway leaves neither the server nor a volume', () =>
  // Each of the two fits, so only creating the second shows that both do not.
  withQuota({ 'slow.storageclass.storage.k8s.io/requests.storage': '3Gi' }, async () => {
    const slow = { size: '2Gi', storageClass: 'slow' };
    await expect(create('half', { workspace: slow, dataVolumes: [slow] })).rejects.toThrow(
      /no room for 2Gi more of storage, with 2Gi of 3Gi in use; ask for less/
    );
    await expect.poll(() => made('half')).toEqual([]);
  }));

test("a volume in use is neither deleted nor given to a second server, also a stopped one's", async () => {
  await create('first');
  await call('POST', 'servers/first/stop');
  const workspace = { source: 'existing', name: 'first-workspace' };
  await expect(create('second', { workspace })).rejects.toThrow(
    /ReadWriteOnce, and the stopped server first/
  );
  await expect(call('DELETE', 'volumes/first-workspace')).rejects.toThrow(
    /409.*in use by the stopped server/
  );
  await call('DELETE', 'servers/first');
  expect(made('first')).toEqual(['first-workspace']);
  await call('DELETE', 'volumes/first-workspace');
  await expect.poll(() => made('first')).toEqual([]);
});

describe('servers', { tags: 'long' }, () => {
  test("a job's checks are run, and nothing is made", () =>
    withQuota({ 'requests.nvidia.com/gpu': '1', 'requests.storage': '5Gi' }, async () => {
      const gpus = { gpus: '2', gpuVendor: 'nvidia.com/gpu' };
      expect((await call('POST', 'servers/check', server('big', gpus))).room).toMatchObject({
        verdict: 'never',
        largest: { gpus: 1 }
      });
      await expect(create('big', { ...gpus, wait: true })).rejects.toThrow(/kf-resource-quota/);
      const [workspace, data] = [{ size: '3Gi' }, { size: '3Gi' }];
      await expect(create('big', { workspace, dataVolumes: [data] })).rejects.toThrow(
        /6 GiB more of storage/
      );
      expect(made('big')).toEqual([]);
    }));

  test('a request that was cut off is finished by its repeat', async () => {
    const request = server('cut', { dataVolumes: [{ size: '1Gi' }] });
    await call('POST', 'servers', request);
    profile.kubectl('delete', 'pvc', 'cut-vol-1');
    await call('POST', 'servers', request);
    expect(made('cut')).toEqual(['cut', 'cut-vol-1', 'cut-workspace']);
    await expect(create('cut')).rejects.toThrow(/a server "cut" already/);
  });

  test('a clone can take over a volume, which stops the original', async () => {
    await create('cpu');
    const { draft } = await call('GET', 'servers/choices?cloneOf=cpu');
    expect(draft).toMatchObject({ name: 'cpu-gpu', gpus: '1', workspace: { source: 'new' } });
    await create('cpu-gpu', { ...draft, workspace: { source: 'move', name: 'cpu-workspace' } });
    await expect.poll(() => listed('servers', 'cpu')).toMatchObject({ phase: 'stopped' });
    expect(made('cpu')).toEqual(['cpu', 'cpu-gpu', 'cpu-workspace']);
  });

  test("the admin's ConfigMap sets images and bounds, and its faults are named", async () => {
    const set = (text: string) =>
      profile.apply({
        kind: 'ConfigMap',
        metadata: { name: 'slipway-servers' },
        data: { 'form.yaml': text }
      });
    set('images: [team/rstudio:4]\ncustomImage: false\nmemory: {max: 2Gi}\n');
    expect((await call('GET', 'servers/choices')).draft).toMatchObject({ type: 'rstudio' });
    await expect(create('own')).rejects.toThrow(/not in the admin's list/);
    await expect(create('own', { image: 'team/rstudio:4', memory: '3Gi' })).rejects.toThrow(
      /at most 2Gi/
    );
    set('memory: {max: lots}');
    await expect(create('own')).rejects.toThrow(
      /form.yaml of the ConfigMap slipway-servers.*memory.max/
    );
    expect((await call('GET', 'servers')).missing).toBeNull();
    profile.kubectl('delete', 'configmap', 'slipway-servers');
  });
});

describe('volumes', { tags: 'long' }, () => {
  test('one says why it has no storage', async () => {
    await call('POST', 'volumes', { name: 'odd', size: '1Gi', storageClass: 'nowhere' });
    await expect
      .poll(async () => (await listed('volumes', 'odd'))?.reason)
      .toMatch(/no storage class "nowhere"/);
    await expect(call('POST', 'volumes', { name: 'odd', size: '1Gi' })).rejects.toThrow(
      /409.*"odd" already/
    );
    await expect(call('POST', 'volumes/odd/grow', { size: '2Gi' })).rejects.toThrow(
      /no storage yet/
    );
  });

  test('one grows only upwards, and only where its class allows', async () => {
    const storageClass = profile.name;
    const allow = (allowVolumeExpansion: boolean) =>
      profile.apply({
        apiVersion: 'storage.k8s.io/v1',
        kind: 'StorageClass',
        metadata: { name: storageClass },
        provisioner: 'example.com/none',
        allowVolumeExpansion
      });
    allow(false);
    profile.provideVolume('grown');
    profile.kubectl(
      'patch',
      `pv/${profile.name}-grown`,
      '--patch',
      `{"spec": {"storageClassName": "${storageClass}"}}`
    );
    await call('POST', 'volumes', { name: 'grown', size: '1Gi', storageClass });
    await expect
      .poll(() => listed('volumes', 'grown'))
      .toMatchObject({ isBound: true, size: '100Gi' });
    expect(await call('GET', 'storage-classes')).toEqual([storageClass]);
    const grow = (size: string) => call('POST', 'volumes/grown/grow', { size });
    await expect(grow('50Gi')).rejects.toThrow(/can only grow/);
    await expect(grow('200Gi')).rejects.toThrow(/cannot grow; create a larger volume/);
    allow(true);
    await expect.poll(() => grow('200Gi')).toEqual({});
    await expect.poll(() => listed('volumes', 'grown')).toMatchObject({ growingTo: '200Gi' });
  });

  test('a pod, and a Deployment that has none, both keep one', async () => {
    profile.createClaim('held');
    const spec = {
      containers: [{ name: 'main', image: IMAGES.plain, command: ['sleep', '600'] }],
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'held' } }]
    };
    const labels = { app: 'later' };
    profile.apply(
      { kind: 'Pod', metadata: { name: 'reader' }, spec },
      {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: { name: 'later' },
        spec: {
          replicas: 0,
          selector: { matchLabels: labels },
          template: { metadata: { labels }, spec }
        }
      }
    );
    await expect
      .poll(async () => ((await listed('volumes', 'held')) as Volume | undefined)?.users)
      .toMatchObject([{ name: 'reader', isActive: true }]);
    await expect(call('DELETE', 'volumes/held')).rejects.toThrow(
      /the pod reader, the Deployment later/
    );
  });
});

describe('TensorBoards', { tags: 'long' }, () => {
  test('the list follows a create and a delete at once, though it may not be watched', async () => {
    profile.createClaim('events');
    expect(await listed('tensorboards', 'prompt')).toBeUndefined();
    await call('POST', 'tensorboards', { name: 'prompt', claim: 'events' });
    expect(await listed('tensorboards', 'prompt')).toBeDefined();
    await call('DELETE', 'tensorboards/prompt');
    expect(await listed('tensorboards', 'prompt')).toBeUndefined();
  });

  test('keys for S3 go by a PodDefault that is deleted with it', async () => {
    const request = {
      name: 's3-board',
      source: 's3',
      uri: 's3://runs/x',
      keys: 'secret',
      secret: 'mine'
    };
    await expect(call('POST', 'tensorboards', request)).rejects.toThrow(/no Secret "mine"/);
    profile.apply({ kind: 'Secret', metadata: { name: 'mine' }, stringData: S3 });
    await call('POST', 'tensorboards', request);
    expect(made('s3-board')).toEqual(['s3-board', 's3-board-tensorboard-s3']);
    expect(JSON.stringify(profile.get('poddefaults'))).not.toContain(S3.AWS_SECRET_ACCESS_KEY);
    await expect(create('s3-board')).rejects.toThrow(/"s3-board" is taken by a Tensorboard/);
    await call('DELETE', 'tensorboards/s3-board');
    await expect.poll(() => made('s3-board')).toEqual([]);
  });

  test('a quota that would refuse its pod is explained beforehand', () =>
    withQuota({ cpu: '4' }, async () => {
      profile.createClaim('logs');
      await expect(
        call('POST', 'tensorboards', { name: 'unsized', claim: 'logs' })
      ).rejects.toThrow(/gives its pod no size.*LimitRange/);
      expect(made('unsized')).toEqual([]);
    }));
});

test(
  'contributors are listed, and a viewer of another namespace is offered no change',
  { tags: 'long' },
  async () => {
    shareWith(profile, 'owner@example.com', {
      'viewer@example.com': 'view',
      'editor@example.com': 'edit'
    });
    await expect
      .poll(async () => (await call('GET', 'sharing')).members)
      .toEqual([
        { user: 'owner@example.com', role: 'owner' },
        { user: 'editor@example.com', role: 'edit' },
        { user: 'viewer@example.com', role: 'view' }
      ]);
    const other = await Profile.create();
    const connect = () => call('POST', 'connection', { context: 'testbed', namespace: other.name });
    await expect(connect()).rejects.toThrow(/may not list/);
    admit(other, profile, 'view');
    await expect.poll(connect).toMatchObject({ chosen: { namespace: other.name } });
    expect(await call('GET', 'sharing')).toMatchObject({
      namespaces: [profile.name, other.name].sort(),
      isComplete: false
    });
    for (const route of ['servers', 'volumes', 'tensorboards']) {
      const none = { create: false, change: false, remove: false };
      expect(await call('GET', route)).toMatchObject({ may: none, items: [], missing: null });
    }
    await expect(call('GET', 'servers/choices')).rejects.toThrow(
      /403.*may not create notebook servers/
    );
    await call('POST', 'connection', { context: 'testbed', namespace: profile.name });
    expect((await call('GET', 'sharing')).namespaces).toContain(other.name);
    other.remove();
  }
);
