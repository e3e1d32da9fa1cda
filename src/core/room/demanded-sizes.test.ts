import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { resourcesOf } from '../kubernetes/step-pod';
import { computeProblems } from '../plan/compute';
import { withDemandedSizes } from './demanded-sizes';

const AMPLE = { 'requests.cpu': '16', 'requests.memory': '64Gi' };
const quota = (hard: Record<string, string>, spec = {}) => ({ spec: { hard, ...spec } });
const range = (item: object) => ({ spec: { limits: [{ type: 'Container', ...item }] } });
const urgent = {
  scopeSelector: {
    matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['urgent'] }]
  }
};

test.each<[string, object, ReturnType<typeof quota>[], ReturnType<typeof range>[], object]>([
  ['no quota', {}, [], [], {}],
  ['a quota of other things', {}, [quota({ pods: '4', 'requests.nvidia.com/gpu': '1' })], [], {}],
  ['a quota of requests', {}, [quota(AMPLE)], [], { requests: { cpu: '500m', memory: '1024Mi' } }],
  [
    'the smaller of two quotas',
    {},
    [quota(AMPLE), quota({ cpu: '1', memory: '2Gi' })],
    [],
    { requests: { cpu: '250m', memory: '512Mi' } }
  ],
  [
    'a quota of limits',
    {},
    [quota({ 'limits.cpu': '1', 'limits.memory': '64Gi' })],
    [],
    { requests: { cpu: '250m', memory: '1024Mi' }, limits: { cpu: '250m', memory: '4096Mi' } }
  ],
  [
    'a size that was chosen',
    { memory: '2Gi' },
    [quota(AMPLE)],
    [],
    { requests: { cpu: '500m', memory: '2Gi' }, limits: { memory: '2Gi' } }
  ],
  [
    'a limit that was chosen',
    { limits: [{ name: 'cpu', value: '3' }] },
    [quota({ cpu: '16' })],
    [],
    { limits: { cpu: '3' } }
  ],
  [
    "a LimitRange's defaults",
    {},
    [quota(AMPLE)],
    [range({ defaultRequest: { cpu: '1', memory: '1Gi' } })],
    {}
  ],
  [
    'a default request above the usual limit',
    {},
    [quota({ 'limits.cpu': '64' })],
    [range({ defaultRequest: { cpu: '3' } })],
    { requests: { cpu: '3000m' }, limits: { cpu: '3000m' } }
  ],
  ['a quota of another priority', {}, [quota(AMPLE, urgent)], [], {}],
  [
    'a quota of its priority',
    { priority: 'urgent' },
    [quota({ cpu: '8' }, urgent)],
    [],
    { requests: { cpu: '500m' } }
  ]
])('a step is sized for %s', (_, chosen, quotas, ranges, resources) => {
  const sized = withDemandedSizes(Compute.parse(chosen), quotas, ranges);
  expect(resourcesOf(sized)).toEqual(resources);
  expect(computeProblems(sized)).toEqual({});
  expect(withDemandedSizes(sized, quotas, ranges)).toEqual(sized);
});
