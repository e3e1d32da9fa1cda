import type { V1Node, V1NodeSpec, V1Pod, V1Toleration } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { jobOf } from '../../../tests/support/room';
import { bearsAutoscalerMark, mayAutoscale } from './autoscaler';
import type { IScalable } from './demand';
import { nodeRooms } from './node-rooms';
import { judgeRoom } from './room';

const GPU = { nodes: 1, gpus: 1 };

function node(
  name: string,
  gpus: number,
  { labels = {}, spec = {} as V1NodeSpec, cpu = '8', ready = 'True' } = {}
): V1Node {
  return {
    metadata: { name, labels },
    spec,
    status: {
      allocatable: { cpu, pods: '110', ...(gpus > 0 && { 'nvidia.com/gpu': String(gpus) }) },
      conditions: [{ type: 'Ready', status: ready }]
    }
  };
}

function running(name: string, namespace: string, nodeName: string, gpus: number): V1Pod {
  const { spec } = jobOf(GPU, { nodeName }).at({ nodes: 1, gpus }).pods[0].template;
  return { metadata: { namespace, labels: { 'slipway/run': name } }, spec };
}

function judge(job: IScalable, nodes: V1Node[], pods: V1Pod[] = []) {
  return judgeRoom(
    job,
    { namespace: 'team', quotas: [], limitRanges: [], nodes: nodeRooms(nodes, pods) },
    []
  );
}

test.for<[IScalable, string]>([
  [jobOf({ nodes: 1, gpus: 4 }), 'Needs 4 GPUs on one node; the largest node has 3.'],
  [
    jobOf({ nodes: 3, gpus: 2 }),
    'Needs 3 pods with 2 GPUs each; the nodes have room for 2 even when empty.'
  ],
  [
    jobOf(GPU, {}, { gpuResource: 'amd.com/gpu' }),
    'Needs 1 GPU (amd.com/gpu) on one node; no node has any.'
  ],
  [
    jobOf(GPU, { nodeSelector: { pool: 'cpu' } }),
    'Needs 1 GPU on one node; no node that it may use has any.'
  ],
  [jobOf(GPU, { nodeSelector: { pool: 'cpu', zone: 'b' } }), 'No node has the label zone=b.'],
  [
    jobOf(GPU, {}, { resources: { requests: { cpu: '40' } } }),
    'Needs 1 GPU and 40 CPUs on one node; no node has all of that.'
  ]
])('says why the nodes can never take a job: %$', ([job, message]) => {
  const nodes = [node('a', 3), node('b', 3), node('c', 0, { labels: { pool: 'cpu' }, cpu: '64' })];
  const room = judge(job, nodes);
  expect(room.verdict).toBe('never');
  expect(room.message).toContain(message);
});

test.for<[string, string, boolean]>([
  ['Gt', '39', true],
  ['Gt', '40', false],
  ['Lt', '100', true],
  ['Lt', '40', false]
])('compares a label as a number: 40 %s %s', ([operator, value, fits]) => {
  const nodeSelectorTerms = [{ matchExpressions: [{ key: 'vram', operator, values: [value] }] }];
  const affinity = {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } }
  };
  expect(judge(jobOf(GPU, { affinity }), [node('a', 1, { labels: { vram: '40' } })]).message).toBe(
    fits
      ? null
      : `No node meets the required affinity (vram ${operator} [${value}]). Change it, or choose another profile.`
  );
});

test.for<[V1Toleration, boolean]>([
  [{ key: 'team', value: 'vision' }, true],
  [{ key: 'team', operator: 'Exists', effect: 'NoSchedule' }, true],
  [{ operator: 'Exists' }, true],
  [{ key: 'team', operator: 'Equal', value: 'speech' }, false],
  [{ key: 'team', operator: 'Exists', effect: 'NoExecute' }, false],
  [{ key: 'other', operator: 'Exists' }, false]
])(
  'blames the taint of the only node with a GPU unless it is tolerated: %j',
  ([toleration, fits]) => {
    const taints = [
      { key: 'team', value: 'vision', effect: 'NoSchedule' },
      { key: 'spot', effect: 'PreferNoSchedule' }
    ];
    const master = { taints: [{ key: 'control-plane', effect: 'NoSchedule' }] };
    const nodes = [
      node('a', 1, { spec: { taints } }),
      node('b', 0),
      node('c', 0, { spec: master })
    ];
    expect(judge(jobOf(GPU, { tolerations: [toleration] }), nodes).message).toBe(
      fits
        ? null
        : 'The nodes that it needs have the taint team=vision:NoSchedule. Add a toleration, or choose a profile that has one.'
    );
  }
);

test('takes cordoned and failing nodes for busy, not for gone', () => {
  const taints = [{ key: 'node.kubernetes.io/unreachable', effect: 'NoExecute' }];
  const nodes = [
    node('a', 1, { spec: { unschedulable: true } }),
    node('b', 1, { ready: 'Unknown', spec: { taints } }),
    node('c', 1),
    node('small', 0, { ready: 'False' })
  ];
  expect(judge(jobOf({ nodes: 2, gpus: 1 }), nodes)).toEqual({
    verdict: 'busy',
    message:
      'Needs nodes that take no pods now: a is cordoned, b is not ready. The largest size that fits now is 1 node with 1 GPU.',
    largest: GPU
  });
});

test('names who fills the nodes, and tells too few from scattered', () => {
  const nodes = [node('a', 4), node('b', 4)];
  const pods = [running('resnet-7', 'team', 'a', 3), running('bert', 'speech', 'b', 2)];
  expect(judge(jobOf({ nodes: 1, gpus: 4 }), nodes, pods).message).toBe(
    'Needs 4 GPUs; 3 of 8 are free on the nodes; resnet-7 holds 3, bert in speech holds 2. The largest size that fits now is 1 node with 2 GPUs.'
  );
  expect(judge(jobOf({ nodes: 1, gpus: 3 }), nodes, pods).message).toContain(
    'Needs 1 pod with 3 GPUs; the nodes have room for none now;'
  );
});

test('sizes a job of 1,000 nodes on 1,000 nodes with few looks', () => {
  const nodes = Array.from({ length: 1000 }, (_, index) => node(`n${index}`, index < 300 ? 8 : 4));
  const job = jobOf({ nodes: 1000, gpus: 8 });
  let looks = 0;
  const at: IScalable['at'] = size => ((looks += 1), job.at(size));
  expect(judge({ ...job, at }, nodes).largest).toEqual({ nodes: 1000, gpus: 4 });
  expect(looks).toBeLessThan(50);
});

test('sees an autoscaler by its marks, its API or its status, and suspects one in a cloud', () => {
  const plain = [node('a', 0)];
  const pooled = [node('a', 0, { labels: { 'cloud.google.com/gke-nodepool': 'cpu' } })];
  expect(bearsAutoscalerMark(node('a', 0, { labels: { 'karpenter.sh/nodepool': 'x' } }))).toBe(
    true
  );
  expect(bearsAutoscalerMark(pooled[0])).toBe(false);
  expect(mayAutoscale(plain, ['karpenter.sh'], 'absent')).toBe(true);
  expect(mayAutoscale(plain, [], 'present')).toBe(true);
  expect(mayAutoscale(pooled, [], 'hidden')).toBe(true);
  expect(mayAutoscale(pooled, [], 'absent')).toBe(false);
  expect(mayAutoscale(plain, ['autoscaling', 'autoscaling.k8s.io'], 'hidden')).toBe(false);
});
