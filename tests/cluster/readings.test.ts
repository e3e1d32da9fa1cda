import type { V1Pod } from '@kubernetes/client-node';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Settings } from '../../src/contract/settings';
import { keys } from '../../src/core/store/layout';
import { KubernetesClient } from '../../src/gateway/kubernetes/client';
import { findContext } from '../../src/gateway/kubernetes/contexts';
import { Credentials } from '../../src/gateway/kubernetes/credentials';
import { exec } from '../../src/gateway/kubernetes/exec';
import { NamespaceReader } from '../../src/gateway/readings/namespace';
import { Rounds } from '../../src/gateway/readings/rounds';
import { readLines } from '../../src/gateway/readings/sample-file';
import { ServerSampler } from '../../src/gateway/readings/server';
import { StepPods } from '../../src/gateway/readings/step-pods';
import { FolderStore } from '../../src/gateway/stores/folder';
import { IMAGES, Profile } from '../support/cluster';
import { temporaryFolder } from '../support/notebooks';
import { nvidiaSmiScript } from '../support/nvidia-smi';

const MIB = 2 ** 20;
const SLEEP = ['/busybox', 'sleep', '3600'];
const BUSY = `held = b"x" * ${190 * MIB}\nopen("/tmp/full", "w")\nwhile True: pass`;

function pod(name: string, container: object, { labels = {}, volumes = [] as object[] } = {}) {
  const containers = [{ name: 'work', image: IMAGES.plain, command: SLEEP, ...container }];
  const spec = { containers, volumes, terminationGracePeriodSeconds: 0 };
  return { kind: 'Pod', metadata: { name, labels }, spec };
}

let profile: Profile;
let running: V1Pod[];
beforeAll(async () => {
  profile = await Profile.create();
  const script = nvidiaSmiScript({ name: 'T4', 'utilization.gpu': 0, 'memory.used': 512 });
  profile.apply(
    { kind: 'ServiceAccount', metadata: { name: 'no-rights' } },
    { kind: 'ConfigMap', metadata: { name: 'driver' }, data: { 'nvidia-smi': script } },
    pod('busy', {
      command: ['python3', '-c', BUSY],
      resources: { limits: { cpu: '200m', memory: '210Mi' } }
    }),
    pod(
      'holder',
      {
        resources: { limits: { 'nvidia.com/gpu': '1' } },
        volumeMounts: [{ name: 'driver', mountPath: '/opt/bin' }]
      },
      { volumes: [{ name: 'driver', configMap: { name: 'driver', defaultMode: 0o755 } }] }
    ),
    pod(
      'no-shell',
      { volumeMounts: [{ name: 'nothing', mountPath: '/usr/bin' }] },
      { volumes: [{ name: 'nothing', emptyDir: {} }] }
    )
  );
  profile.kubectl('wait', 'pods', '--all', '--for=condition=Ready', '--timeout=240s');
  profile.kubectl('exec', 'busy', '--', 'sh', '-c', 'until [ -e /tmp/full ]; do sleep 0.2; done');
  running = profile.get('pods').items;
});
afterAll(() => {
  profile.kubectl('delete', 'pods', '--all', '--wait=false');
  profile.remove();
});

/** A gateway's rounds over some of the pods, with a clock that the test moves. */
function gateway(
  names: string[],
  {
    account = 'default-editor',
    samplePods = 'all' as Settings['samplePods'],
    folder = temporaryFolder(),
    clock = { now: Date.now() }
  } = {}
) {
  const env = { KUBECONFIG: profile.kubeconfig({ user: { token: profile.token(account) } }) };
  const credentials = new Credentials(env, 'testbed');
  const seen = { requests: 0 };
  const client = new KubernetesClient(env, findContext(env), profile.name, {
    forget: () => credentials.forget(),
    options: () => ((seen.requests += 1), credentials.options())
  });
  const now = () => clock.now;
  const pods = running.filter(({ metadata }) => names.includes(metadata!.name!));
  const store = new FolderStore(temporaryFolder({ [keys.pipelineIndexEntry('ours')]: {} }));
  const server = new ServerSampler({ env, root: folder, reservedGpus: async () => null });
  const sources = { samplePods: async () => samplePods, prometheus: async () => null };
  const namespace = {
    reader: new NamespaceReader({ client, folder, ...sources }, now),
    runningPods: async () => pods,
    steps: new StepPods(async () => store, now),
    ownPod: null
  };
  const rounds = new Rounds({ folder, server: () => server.sample(), namespace }, now);
  const after = (seconds: number) => {
    clock.now += seconds * 1000;
    return rounds.readings();
  };
  return { after, seen, pods, folder, clock, client };
}

test('a busy pod is read by exec at once, in one round for all tabs, and recorded', async () => {
  const { after, seen, folder, clock } = gateway(['busy']);
  const [readings, ...sameRound] = await Promise.all([after(0), after(0), after(0)]);
  expect([...sameRound, await after(15)]).toEqual([readings, readings, readings]);
  // One finds that the metrics API is closed, and one is the exec.
  expect(seen.requests).toBe(2);

  expect(readings).toMatchObject({ sampled: 1, running: 1, missing: null });
  const [{ reading, ...rest }] = readings.pods;
  expect(rest).toMatchObject({ source: 'exec', cpuLimit: 0.2, memoryLimit: 210 * MIB });
  expect(rest.flags).toEqual([
    { kind: 'memory-near-limit', used: reading.memory, limit: 210 * MIB }
  ]);
  expect(reading.memory).toBeLessThan(210 * MIB);
  // A crowded machine may give it less than its limit, and one second's mean is rough.
  expect(reading.cpu).toBeGreaterThan(0.02);
  expect(reading.cpu).toBeLessThan(0.3);

  const lines = await readLines(folder, { start: clock.now - 60_000, step: 120_000, count: 1 });
  expect(lines.filter(({ of }) => of !== 'server')).toEqual([
    { of: 'others', metric: 'cpu', values: [reading.cpu] },
    { of: 'others', metric: 'memory', values: [reading.memory] },
    { of: 'requested', metric: 'cpu', values: [0.2] },
    { of: 'requested', metric: 'memory', values: [210 * MIB] }
  ]);
});

test('an idle GPU is flagged after five minutes, across a restart, until its holder stops', async () => {
  const first = gateway(['holder', 'busy'], { samplePods: 'gpu' });
  const since = first.clock.now;
  for (const seconds of [0, 70, 70, 70, 70]) {
    expect(await first.after(seconds)).toMatchObject({
      pods: [{ pod: 'holder', flags: [], reading: { gpus: [{ name: 'T4', memory: 512 * MIB }] } }],
      running: 2,
      missing: { message: expect.stringContaining('"Sample other pods"') }
    });
  }
  const second = gateway(['holder'], { folder: first.folder, clock: first.clock });
  expect((await second.after(30)).pods[0].flags).toEqual([{ kind: 'idle-gpu', gpus: 1, since }]);
  second.pods.pop();
  expect((await second.after(1)).pods).toEqual([]);
});

test.for([
  { name: 'holder', account: 'no-rights', why: 'forbidden', message: 'may not exec' },
  { name: 'no-shell', account: 'default-editor', why: 'absent', message: 'has no shell' }
])('$message is said, and not tried each round', async ({ name, account, why, message }) => {
  const { after, seen, folder, clock } = gateway([name], { account });
  const missing = { why, message: expect.stringContaining(message) };
  for (const seconds of [0, 30, 120]) {
    expect(await after(seconds)).toEqual({ pods: [], sampled: 0, running: 1, missing });
    expect(seen.requests).toBe(2);
  }
  const lines = await readLines(folder, { start: clock.now, step: 1000, count: 1 });
  expect(new Set(lines.map(({ of }) => of))).toEqual(new Set(['requested', 'server']));
});

test('a round asks no more than 16 pods, and the next goes on past those that failed', async () => {
  const { after, seen, pods } = gateway(['no-shell']);
  const alike = (uid: number) => ({ ...pods[0], metadata: { name: 'no-shell', uid: `${uid}` } });
  pods.push(...Array.from({ length: 17 }, (_, uid) => alike(uid)));
  await after(0);
  expect(seen.requests).toBe(1 + 16);
  await after(30);
  expect(seen.requests).toBe(1 + 18);
});

test("the steps of Slipway's runs cost no request, on Pipelines too", async () => {
  const { after, seen, pods } = gateway([]);
  const labelled = (labels: Record<string, string>) => ({
    ...running[0],
    metadata: { ...running[0].metadata, labels }
  });
  pods.push(
    labelled({ 'app.kubernetes.io/component': 'step', 'slipway/run': 'a' }),
    labelled({ 'pipeline/runid': 'ours' })
  );
  expect(await after(0)).toEqual({ pods: [], sampled: 0, running: 0, missing: null });
  expect(seen.requests).toBe(0);
  pods.push(labelled({ 'pipeline/runid': 'theirs' }));
  expect(await after(1)).toMatchObject({ sampled: 1, running: 1 });
});

test('an exec ends at its deadline, and at its cap on output', async () => {
  const { client } = gateway([]);
  const call = { pod: 'holder', container: 'work', deadlineMs: 60_000, mostBytes: 1000 };
  const flood = await exec(client, { ...call, command: ['head', '-c', '1M', '/dev/zero'] });
  expect([flood.isCutShort, flood.stdout.length]).toEqual([true, 1000]);
  expect(await exec(client, { ...call, command: SLEEP, deadlineMs: 300 })).toMatchObject({
    isCutShort: true
  });
});
