import type { V1Node, V1NodeSelectorTerm, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { parseQuantity } from '../../src/core/kubernetes/quantity';
import type { IScalable } from '../../src/core/room/demand';
import { nodeRooms } from '../../src/core/room/node-rooms';
import { judgeRoom } from '../../src/core/room/room';
import type { KubernetesClient } from '../../src/gateway/kubernetes/client';
import { findRoom } from '../../src/gateway/targets/cluster/room';
import { Profile } from '../support/cluster';
import { clientFor } from '../support/quota-ground';
import { jobOf } from '../support/room';

const ONE = { nodes: 1, gpus: 0 };
/** A pod that waits for this holds its place on the node, and never starts. */
const STALLED = {
  volumes: [{ name: 'absent', secret: { secretName: 'absent' } }],
  terminationGracePeriodSeconds: 0
};

let profile: Profile;
let client: KubernetesClient;
let node: V1Node;

function allow(...resources: string[]): void {
  const apiGroup = 'rbac.authorization.k8s.io';
  const object = { apiVersion: `${apiGroup}/v1`, metadata: { name: profile.name } };
  profile.apply(
    {
      ...object,
      kind: 'ClusterRole',
      rules: [{ apiGroups: [''], resources, verbs: ['get', 'list'] }]
    },
    {
      ...object,
      kind: 'ClusterRoleBinding',
      roleRef: { apiGroup, kind: 'ClusterRole', name: profile.name },
      subjects: [{ kind: 'ServiceAccount', name: 'default-editor', namespace: profile.name }]
    }
  );
}

beforeAll(async () => {
  profile = await Profile.create();
  client = clientFor(profile.kubeconfig(), profile.name);
  node = profile.get('node', 'node');
  allow('nodes');
  await vi.waitFor(() => client.json('GET', '/api/v1/nodes'), { timeout: 60_000 });
});
afterAll(() => {
  profile.kubectl('delete', 'clusterrolebinding,clusterrole', profile.name);
  profile.remove();
});

/** Whether the real scheduler finds the job's first pod a node. */
async function schedules(job: IScalable): Promise<boolean> {
  const { metadata, spec } = job.at(job.size).pods[0].template;
  const volumeMounts = [{ name: 'absent', mountPath: '/absent' }];
  const containers = spec!.containers.map(container => ({ ...container, volumeMounts }));
  const created = await client.create<V1Pod>('pods', {
    metadata: { ...metadata, generateName: 'probe-' },
    spec: { ...spec, ...STALLED, containers }
  });
  return vi.waitFor(
    async () => {
      const pod = await client.get<V1Pod>('pods', created.metadata!.name!);
      return (
        pod!.status!.conditions!.find(({ type }) => type === 'PodScheduled')!.status === 'True'
      );
    },
    { timeout: 60_000 }
  );
}

test('refuses more GPUs than a node has, or than all nodes have', async () => {
  expect(await findRoom(client, jobOf({ nodes: 1, gpus: 4 }))).toEqual({
    verdict: 'never',
    message:
      'Needs 4 GPUs on one node; the largest node has 2. Ask for less, or choose another profile. The largest size that fits now is 1 node with 2 GPUs.',
    largest: { nodes: 1, gpus: 2 },
    unchecked: ['what is free on the nodes']
  });
  expect(await schedules(jobOf({ nodes: 1, gpus: 4 }))).toBe(false);
  expect(await findRoom(client, jobOf({ nodes: 3, gpus: 1 }))).toMatchObject({
    verdict: 'never',
    largest: { nodes: 2, gpus: 1 }
  });
  expect((await findRoom(client, jobOf({ nodes: 2, gpus: 1 }))).verdict).toBe('fits');
});

const anyOf = (...nodeSelectorTerms: V1NodeSelectorTerm[]) => ({
  affinity: {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } }
  }
});
const label = (key: string, operator: string, ...values: string[]) => ({
  matchExpressions: [{ key, operator, values }]
});
const named = (operator: string, name: string) => ({
  matchFields: [{ key: 'metadata.name', operator, values: [name] }]
});

test.for<[string, Partial<V1PodSpec>, boolean]>([
  ['its label', { nodeSelector: { 'kubernetes.io/os': 'linux' } }, true],
  ['another label', { nodeSelector: { pool: 'a100' } }, false],
  ['In', anyOf(label('kubernetes.io/os', 'In', 'windows')), false],
  ['NotIn, of an absent label', anyOf(label('pool', 'NotIn', 'spot')), true],
  ['DoesNotExist', anyOf(label('kubernetes.io/os', 'DoesNotExist')), false],
  ['Gt, of a word', anyOf(label('kubernetes.io/os', 'Gt', '1')), false],
  ['either term', anyOf(label('pool', 'Exists'), named('In', 'node')), true],
  [
    'both halves of a term',
    anyOf({ ...label('pool', 'DoesNotExist'), ...named('NotIn', 'node') }),
    false
  ],
  ['an empty term', anyOf({}), false]
])('agrees with the scheduler on %s', async ([, spec, fits]) => {
  const job = jobOf(ONE, spec);
  expect(await schedules(job)).toBe(fits);
  expect((await findRoom(client, job)).verdict).toBe(fits ? 'fits' : 'never');
});

test('names the taint, were the real node to have one', () => {
  const taints = [{ key: 'team', value: 'vision', effect: 'NoSchedule' }];
  const nodes = nodeRooms([{ ...node, spec: { ...node.spec, taints } }]);
  const place = { namespace: profile.name, quotas: [], limitRanges: [], nodes };
  expect(judgeRoom(jobOf(ONE), place, []).message).toContain('taint team=vision:NoSchedule');
  const tolerations = [{ key: 'team', operator: 'Exists' }];
  expect(judgeRoom(jobOf(ONE, { tolerations }), place, []).verdict).toBe('fits');
});

test('says who fills the node, where all pods can be listed', async () => {
  allow('nodes', 'pods');
  // Disk, because other tests need the node's CPUs and GPUs meanwhile.
  const disk = parseQuantity(node.status!.allocatable!['ephemeral-storage'])!;
  const resources = { requests: { 'ephemeral-storage': String(Math.round(disk * 0.51)) } };
  const job = jobOf(ONE, {}, { resources, labels: { 'slipway/run': 'resnet-7' } });
  await expect.poll(() => findRoom(client, job)).toMatchObject({ verdict: 'fits', unchecked: [] });
  expect(await schedules(job)).toBe(true);
  await expect
    .poll(() => findRoom(client, job))
    .toMatchObject({
      verdict: 'busy',
      message: expect.stringMatching(
        /^Needs .* of scratch disk; .* free on the nodes; resnet-7 holds /
      )
    });
  expect(await schedules(job)).toBe(false);
});

test('does not refuse on nodes where an autoscaler reports its status', async () => {
  const status = ['configmap', 'cluster-autoscaler-status', '--namespace=kube-system'];
  allow('nodes', 'configmaps');
  profile.kubectl('create', ...status);
  onTestFinished(() => void profile.kubectl('delete', ...status));
  await expect
    .poll(() => findRoom(client, jobOf({ nodes: 1, gpus: 8 })))
    .toMatchObject({
      verdict: 'fits',
      unchecked: expect.arrayContaining(['nodes, as an autoscaler may add some'])
    });
});
