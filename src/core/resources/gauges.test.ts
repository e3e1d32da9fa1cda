import type { V1Pod, V1ResourceQuota } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { isGpu } from '../room/amounts';
import { isBytes, quotaRows, requestRows, tightest } from './gauges';

type Texts = Record<string, string>;
const quota = (name: string, hard: Texts, used?: Texts, spec = {}): V1ResourceQuota => ({
  metadata: { name },
  spec: { hard, ...spec },
  status: used && { hard, used }
});
const pod = (limits: Texts, phase = 'Running'): V1Pod => ({
  spec: { containers: [{ name: 'main', resources: { limits } }] },
  status: { phase }
});

test.for([
  ['700m', 0.7],
  ['0.1', 0.1],
  ['1500u', 0.0015],
  ['1n', 1e-9],
  ['1k', 1000],
  ['1Ki', 1024],
  ['1.5Gi', 1.5 * 2 ** 30],
  ['28G', 28e9],
  ['1e3', 1000],
  ['12E6', 12e6],
  ['1E', 1e18],
  ['1Ei', 2 ** 60],
  ['1288490188800m', 1288490188.8],
  ['0', 0]
] as const)('a quota of %s is %d', ([text, figure]) => {
  expect(quotaRows([quota('q', { cpu: text }, { cpu: text })])).toMatchObject([
    { used: figure, hard: figure }
  ]);
});

test('use that Kubernetes has not counted is unknown, not zero', () => {
  expect(quotaRows([quota('new', { pods: '5' })])).toMatchObject([{ used: null, hard: 5 }]);
});

test('GPUs come first, and keys that count nothing last', () => {
  const keys = [
    'requests.amd.com/gpu',
    'requests.nvidia.com/mig-1g.5gb',
    'requests.cpu',
    'limits.cpu',
    'memory',
    'fast.storageclass.storage.k8s.io/requests.storage',
    'count/jobs.batch',
    'nvidia.com/gpu',
    'limits.nvidia.com/gpu'
  ];
  const rows = quotaRows([quota('q', Object.fromEntries(keys.toSorted().map(key => [key, '1'])))]);
  expect(rows.map(({ resource }) => resource)).toEqual(keys);
  expect(rows.filter(({ inert }) => inert)).toHaveLength(2);
  expect(keys.filter(isBytes)).toEqual(keys.slice(4, 6));
});

test('GPUs of every kind are known, and their memory is not one', () => {
  const kinds = [
    'nvidia.com/gpu.shared',
    'amd.com/cpx_nps4',
    'habana.ai/gaudi',
    'gpu.intel.com/i915'
  ];
  expect(kinds.filter(kind => isGpu(`requests.${kind}`))).toEqual(kinds);
  expect(['nvidia.com/gpumem', 'count/gpu.example.com', 'rdma/hca'].filter(isGpu)).toEqual([]);
});

test('requests add up exactly, without the pods that have ended', () => {
  const pods = [pod({ cpu: '0.1' }), pod({ cpu: '200m', 'nvidia.com/gpu': '2' }, 'Pending')];
  const rows = requestRows([...pods, pod({ cpu: '8' }, 'Succeeded')]);
  expect(rows.map(({ resource, used }) => [resource, used])).toEqual([
    ['requests.nvidia.com/gpu', 2],
    ['requests.cpu', 0.3],
    ['requests.memory', 0],
    ['pods', 2]
  ]);
  expect(requestRows(null).map(({ used }) => used)).toEqual([null, null, null]);
});

test('the tightest quota is the one with least room that holds for all pods', () => {
  const rows = quotaRows([
    quota('wide', { 'requests.cpu': '10' }, { 'requests.cpu': '3' }),
    quota('narrow', { cpu: '4' }, { cpu: '3' }),
    quota('batch', { cpu: '1' }, { cpu: '1' }, { scopes: ['Terminating'] })
  ]);
  expect(tightest(rows).map(({ quota }) => quota)).toEqual(['narrow']);
});
