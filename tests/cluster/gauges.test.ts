import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import type { Holder, QuotaRow, Share } from '../../src/contract/resources';
import { API_SERVER, IMAGES, Profile } from '../support/cluster';
import { batchJob, describedQuota, NOWHERE, sleepingPod } from '../support/gauges';
import { Jupyter } from '../support/jupyter';
import { notebook } from '../support/notebooks';
import type { Project } from '../support/project';
import { Relay } from '../support/relay';
import { LONG } from '../support/tiers';

const GPU = 'requests.nvidia.com/gpu';
const QUOTA = 'kf-resource-quota';
let profile: Profile;
beforeEach(async () => void (profile = await Profile.create()));
afterEach(() => profile.remove());

async function connect(project: Project): Promise<Jupyter> {
  const jupyter = await Jupyter.start(project);
  onTestFinished(() => jupyter.stop());
  await jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
  return jupyter;
}

const figures = (rows: QuotaRow[]) =>
  Object.fromEntries(rows.map(({ resource, used, hard }) => [resource, [used, hard]]));
const amounts = (shares: Share[]) =>
  Object.fromEntries(shares.flatMap(one => (one.quota ? [[one.resource, one.amount]] : [])));

test('the gauges say who holds a quota, who waits for it, and what a draft would add', async () => {
  const limits = [{ type: 'Container', default: { cpu: '100m' } }];
  profile.apply({ kind: 'LimitRange', metadata: { name: 'defaults' }, spec: { limits } });
  profile.setQuota({
    [GPU]: '3',
    cpu: '2.5',
    'requests.storage': '1.5Ti',
    'count/jobs.batch': '1k'
  });
  profile.createClaim('data');
  const oneGpu = sleepingPod({ 'nvidia.com/gpu': '1' }, NOWHERE);
  profile.apply(
    { kind: 'Pod', metadata: { name: 'debug' }, spec: oneGpu },
    batchJob('big', 5, oneGpu),
    batchJob('resting', 2, oneGpu, { suspend: true })
  );
  const project = profile.project({ 'fit.ipynb': notebook(['print(1)']) });
  const jupyter = await connect(project);
  const read = () => jupyter.call('GET', 'resources');
  const holders = async (resource: string): Promise<Holder[]> =>
    (
      await jupyter.call(
        'GET',
        `resources/holders?${new URLSearchParams({ quota: QUOTA, resource })}`
      )
    ).holders;

  await expect
    .poll(async () => amounts((await read()).waiting.shares))
    .toEqual({ [GPU]: 3, cpu: 0.3 });
  const expected = {
    [GPU]: [3, 3],
    cpu: [0.3, 2.5],
    'requests.storage': [2 ** 30, 1.5 * 2 ** 40],
    'count/jobs.batch': [2, 1000]
  };
  expect(describedQuota(profile)).toEqual(expected);
  expect(figures((await read()).quota.rows)).toEqual(expected);
  expect(figures(await project.json('quota'))).toEqual(expected);
  expect(await project.output('quota')).toMatch(/^requests.nvidia.com\/gpu +3 +3 +3 +kf-resource/m);
  expect(await read()).toMatchObject({
    gpus: { missing: { why: 'forbidden' }, models: [] },
    queues: { missing: { why: 'absent' } }
  });

  expect(await holders(GPU)).toMatchObject([
    { kind: 'job', name: 'big', amount: 2, pending: 2, waiting: 3 },
    { kind: 'pod', name: 'debug', amount: 1, waiting: 0 }
  ]);
  expect(await holders('requests.storage')).toMatchObject([{ name: 'data', amount: 2 ** 30 }]);
  expect(await holders('count/jobs.batch')).toMatchObject([
    { kind: 'job', name: 'big' },
    { kind: 'job', name: 'resting' }
  ]);

  const train = {
    training: { framework: 'pytorch', nodes: 2, kind: 'job' },
    compute: { gpus: '2' }
  };
  const share = await jupyter.call('POST', 'resources/share', {
    path: 'fit.ipynb',
    target: 'cluster',
    train
  });
  expect(amounts(share)).toEqual({ [GPU]: 4, cpu: 0.2, 'count/jobs.batch': 1 });

  await jupyter.call('POST', 'resources/stop', { kind: 'pod', name: 'debug' });
  await expect.poll(() => holders(GPU)).toMatchObject([{ name: 'big' }]);
  const refused = await jupyter.fetch('POST', 'resources/stop', { kind: 'pod', name: '..' });
  expect(refused.status).toBe(400);
});

test('without a quota the requests are printed, and without rights unknown, never zero', async () => {
  const spec = sleepingPod({ cpu: '250m', memory: '1G' }, NOWHERE);
  profile.apply({ kind: 'Pod', metadata: { name: 'debug' }, spec });
  expect(figures(await profile.project({}).json('quota'))).toEqual({
    'requests.cpu': [0.25, null],
    'requests.memory': [1e9, null],
    pods: [1, null]
  });

  const KUBECONFIG = profile.kubeconfig({ user: { token: profile.token('default') } });
  const { stdout, stderr } = await profile.project({}, { KUBECONFIG }).slipway('quota', '--json');
  expect(new Set(Object.values(figures(JSON.parse(stdout))).flat())).toEqual(new Set([null]));
  expect(stderr).toContain(`may not list quotas in namespace "${profile.name}"`);

  const admin = profile.project({}, { KUBECONFIG: process.env.KUBECONFIG });
  expect(await admin.slipway('quota', '--namespace', 'mistyped')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no namespace "mistyped"')
  });
});

test('the dashboard counts what the namespace has, and stops a notebook server', async () => {
  const template = { spec: sleepingPod({}) };
  const lab = {
    apiVersion: 'kubeflow.org/v1',
    kind: 'Notebook',
    metadata: { name: 'lab' },
    spec: { template }
  };
  const exiting = (status: number) => {
    const containers = [
      { name: 'main', image: IMAGES.plain, command: ['sh', '-c', `exit ${status}`] }
    ];
    return { restartPolicy: 'Never', containers };
  };
  profile.apply(lab, batchJob('good', 1, exiting(0)), batchJob('bad', 1, exiting(1)), {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: profile.name },
    webhooks: [
      {
        name: 'validator.experiment.katib.kubeflow.org',
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': profile.name } },
        rules: [
          {
            apiGroups: ['kubeflow.org'],
            apiVersions: ['*'],
            operations: ['CREATE'],
            resources: ['experiments']
          }
        ],
        clientConfig: { service: { namespace: profile.name, name: 'gone' } },
        admissionReviewVersions: ['v1'],
        sideEffects: 'None'
      }
    ]
  });
  const jupyter = await connect(profile.project({}));
  const byKind = async (part: string, kind: string) =>
    (await jupyter.call('GET', 'dashboard'))[part].find(
      (one: { kind: string }) => one.kind === kind
    );

  await expect
    .poll(async () => (await byKind('jobs', 'job')).tally)
    .toEqual({ created: 2, waiting: 0, running: 0, completed: 1, failed: 1 });
  expect(await byKind('jobs', 'mpijob')).toMatchObject({ missing: { why: 'absent' } });
  expect(await byKind('activity', 'notebook')).toMatchObject({ active: 1, total: 1 });
  await jupyter.call('POST', 'resources/stop', { kind: 'notebook', name: 'lab' });
  await expect.poll(() => byKind('activity', 'notebook')).toMatchObject({ active: 0, total: 1 });

  const components: { name: string; status: string }[] = await jupyter.call(
    'GET',
    'dashboard/components'
  );
  expect(Object.fromEntries(components.map(({ name, status }) => [name, status]))).toMatchObject({
    'Kubernetes API': 'healthy',
    Katib: 'down',
    Notebooks: 'installed',
    Kueue: 'absent'
  });
});

test('figures are stale while the cluster is away, and catch up after', LONG, async () => {
  const relay = await Relay.before(API_SERVER);
  onTestFinished(() => relay.close());
  profile.setQuota({ pods: '5' });
  const project = profile.project({}, { KUBECONFIG: profile.kubeconfig({ server: relay.url }) });
  const jupyter = await connect(project);
  const quota = async () => (await jupyter.call('GET', 'resources')).quota;
  expect(await quota()).toMatchObject({ staleSince: null, rows: [{ used: 0 }] });

  relay.cut();
  profile.apply({ kind: 'Pod', metadata: { name: 'new' }, spec: sleepingPod({}, NOWHERE) });
  await expect.poll(quota).toMatchObject({
    missing: { why: 'unreachable' },
    staleSince: expect.any(Number),
    rows: [{ used: 0, hard: 5 }]
  });
  const { status, stderr } = await project.slipway('quota');
  expect([status, stderr.trim().split('\n').length]).toEqual([2, 1]);

  relay.mend();
  await expect.poll(quota).toMatchObject({ missing: null, staleSince: null, rows: [{ used: 1 }] });
});

test('a training that waits for room is shown as waiting before it has a job', LONG, async () => {
  profile.setQuota({ [GPU]: '2' });
  const spec = sleepingPod({ 'nvidia.com/gpu': '1' }, NOWHERE);
  profile.apply({ kind: 'Pod', metadata: { name: 'debug' }, spec });
  const project = profile.project({ 'fit.ipynb': notebook(['print(1)']) });
  const jupyter = await connect(project);
  const waiting = async () => amounts((await jupyter.call('GET', 'resources')).waiting.shares);
  expect(await waiting()).toEqual({});

  const { id } = await jupyter.call('POST', 'runs', {
    requestId: 'waits',
    path: 'fit.ipynb',
    target: 'cluster',
    wait: true,
    train: {
      training: { framework: 'pytorch', nodes: 2, kind: 'job' },
      compute: { gpus: '1', image: IMAGES.plain }
    }
  });
  await expect.poll(waiting).toEqual({ [GPU]: 2 });
  await sleep(1000);
  expect(profile.names('jobs')).toEqual([]);
  expect(await project.json('quota')).toMatchObject([{ used: 1, hard: 2, waiting: 2 }]);
  await jupyter.call('POST', `runs/${id}/cancel`);
  await expect.poll(waiting).toEqual({});
});

test('the pod of a training that started in part shows its use', LONG, async () => {
  const project = profile.project({ 'fit.ipynb': notebook(['print(1)']) });
  const jupyter = await connect(project);
  // Any two of its pods repel each other, and the testbed has one node.
  const labelSelector = { matchExpressions: [{ key: 'slipway/run', operator: 'Exists' }] };
  const apart = [{ labelSelector, topologyKey: 'kubernetes.io/hostname' }];
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } };
  const { id } = await jupyter.call('POST', 'runs', {
    requestId: 'half',
    path: 'fit.ipynb',
    target: 'cluster',
    train: {
      training: { framework: 'pytorch', nodes: 2, kind: 'job' },
      compute: { image: IMAGES.plain, affinity }
    }
  });
  const states = ({ replicas }: { replicas: { state: string }[] }) =>
    replicas.map(({ state }) => state).sort();
  await expect
    .poll(async () => (await jupyter.call('GET', 'usage/runs')).runs[0]?.steps.flatMap(states))
    .toEqual(['live', 'unsampled']);
  expect((await jupyter.call('GET', `runs/${id}/usage`)).steps.flatMap(states)).toEqual([
    'live',
    'unsampled'
  ]);
  expect((await jupyter.call('GET', `runs/${id}`)).state).toBe('pending');
  await jupyter.call('POST', `runs/${id}/cancel`);
});
