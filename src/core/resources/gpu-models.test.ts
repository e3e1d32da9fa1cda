import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { gpuModels } from './gpu-models';

const GPU = 'nvidia.com/gpu';
const MIG = 'nvidia.com/mig-1g.5gb';
const node = (
  name: string,
  allocatable: Record<string, string>,
  labels = {},
  ready = 'True'
): V1Node => ({
  metadata: { name, labels: { [`${GPU}.product`]: 'A100', ...labels } },
  status: { allocatable, conditions: [{ type: 'Ready', status: ready }] }
});
const pod = (nodeName: string, count: string): V1Pod => ({
  spec: { nodeName, containers: [{ name: 'main', resources: { limits: { [GPU]: count } } }] }
});
const NODES = [
  node('a', { [GPU]: '4', cpu: '32' }),
  node('b', { [GPU]: '4' }),
  node('down', { [GPU]: '8' }, {}, 'Unknown'),
  node('parted', { [GPU]: '0', [MIG]: '7' }, { [`${MIG}.product`]: 'A100-MIG-1g.5gb' })
];

test('free GPUs are summed by model, over the nodes that take pods', () => {
  expect(gpuModels(NODES, [pod('a', '3'), pod('b', '2'), pod('down', '1')])).toEqual([
    { model: 'A100', resource: GPU, total: 8, free: 3, freeOnOneNode: 2, unavailable: 8 },
    { model: 'A100-MIG-1g.5gb', resource: MIG, total: 7, free: 7, freeOnOneNode: 7, unavailable: 0 }
  ]);
});

test("without everybody's pods, what is free is unknown", () => {
  expect(gpuModels(NODES, null)[0]).toMatchObject({ total: 8, free: null, freeOnOneNode: null });
});
