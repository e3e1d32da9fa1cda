import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { computeProblems } from './compute';
import { layCompute } from './layers';

const pairs = (values: object) => Object.entries(values).map(([name, value]) => ({ name, value }));

const problems = (fields: object) => computeProblems(Compute.parse(fields));

test('numbers and stray spaces are accepted', () => {
  expect(
    problems({ cpu: 0.5, memory: ' 4Gi ', gpus: 2, image: 'host:5000/a/b@sha256:0f' })
  ).toEqual({});
});

test.each([
  [{ cpu: 'two' }, 'cpu', 'write cores as'],
  [{ cpu: '-1' }, 'cpu', 'write cores as'],
  [{ cpu: '4Gi' }, 'cpu', 'write cores as'],
  [{ memory: '16 gb' }, 'memory', 'write it as 16Gi'],
  [{ memory: '512m' }, 'memory', 'only 0.512 bytes'],
  [{ memory: 8 }, 'memory', 'only 8 bytes'],
  [{ gpus: '-1' }, 'gpus', 'whole number'],
  [{ image: 'my image' }, 'image', 'not an image name'],
  [{ env: [{ name: 'A=B' }] }, 'env', 'not a variable name'],
  [{ env: [{ name: 'SLIPWAY_RUNNER_STORE' }] }, 'env', "Slipway's own"],
  [{ secrets: [{ name: '../x' }] }, 'secrets', 'not the name of a Secret'],
  [{ secrets: [{ name: 's', key: 'a b' }] }, 'secrets', 'not the key'],
  [{ secrets: [{ name: 's', variable: 'A' }] }, 'secrets', 'names no key'],
  [
    { secrets: [{ name: 's', key: 'k', variable: 'SLIPWAY_RUNNER_STORE' }] },
    'secrets',
    "Slipway's own"
  ],
  [{ volumes: [{ claim: 'a', path: '/d', subPath: '../x' }] }, 'volumes', 'inside a volume'],
  [{ cpu: 2, limits: pairs({ cpu: 1 }) }, 'limits', 'below the request'],
  [{ limits: pairs({ gpu: 1 }) }, 'limits', 'not a resource name'],
  [{ limits: pairs({ 'ephemeral-storage': 'much' }) }, 'limits', 'not a quantity'],
  [{ sharedMemory: 2 }, 'sharedMemory', 'only 2 bytes'],
  [{ labels: pairs({ 'slipway/run': 'x' }) }, 'labels', 'choose another key'],
  [{ labels: pairs({ a: 'http://x' }) }, 'labels', 'cannot be the value'],
  [{ annotations: pairs({ 'a/b/c': '' }) }, 'annotations', 'not valid'],
  [
    { tolerations: [{ key: 'a', operator: 'Exists', value: 'b' }] },
    'tolerations',
    'takes no value'
  ],
  [{ tolerations: [{ value: 'b' }] }, 'tolerations', 'no key'],
  [{ nodeSelector: pairs({ pool: 'a b' }) }, 'nodeSelector', 'value of the node label pool'],
  [{ affinity: { podAffinity: { required: [] } } }, 'affinity', 'affinity.podAffinity: '],
  [{ scratch: '50 GB' }, 'scratch', 'write it as 50Gi'],
  [{ queue: 'My Queue' }, 'queue', 'not the name of a queue'],
  [{ priority: 'a'.repeat(64) }, 'priority', 'at most 63'],
  [{ podDefaults: ['a', ''] }, 'podDefaults', 'not the name of a PodDefault'],
  [{ pullSecrets: ['A'] }, 'pullSecrets', 'not the name of a pull secret'],
  [{ volumes: [{ claim: 'a', path: 'data' }] }, 'volumes', 'absolute'],
  [{ volumes: [{ claim: 'a', path: '/slipway' }] }, 'volumes', "Slipway's own"],
  [
    { volumes: [{ claim: 'a', path: '/d' }], secrets: [{ name: 's', path: '/d' }] },
    'volumes',
    'Two things'
  ]
])('%j is refused at its field', (fields, field, message) => {
  expect(problems(fields)).toEqual({ [field]: expect.stringContaining(message) });
});

const lay = (base: object, over: object) => layCompute(Compute.parse(base), Compute.parse(over));

test('lists are joined, and the upper layer wins', () => {
  const secret = (name: string, variable: string) => ({ name, path: '', key: 'k', variable });
  const toleration = { key: 'a', operator: 'Exists', value: '', effect: '' };
  expect(
    lay(
      {
        labels: pairs({ a: '1', b: '1' }),
        secrets: [secret('s', 'A'), secret('s', 'B')],
        tolerations: [toleration],
        sharedMemory: '1G'
      },
      {
        labels: pairs({ b: '2' }),
        secrets: [secret('t', 'B')],
        tolerations: [toleration],
        sharedMemory: ''
      }
    )
  ).toMatchObject({
    labels: pairs({ a: '1', b: '2' }),
    secrets: [secret('s', 'A'), secret('t', 'B')],
    tolerations: [toleration],
    sharedMemory: '1G'
  });
});

test('placement is joined too', () => {
  const base = {
    nodeSelector: pairs({ a: 1, b: 1 }),
    affinity: { nodeAffinity: {} },
    podDefaults: ['a']
  };
  const over = {
    nodeSelector: pairs({ b: 2 }),
    affinity: { podAffinity: {} },
    podDefaults: ['b', 'a']
  };
  expect(lay({ ...base, pullSecrets: ['s'] }, { ...over, pullSecrets: [] })).toMatchObject({
    nodeSelector: pairs({ a: '1', b: '2' }),
    affinity: { nodeAffinity: {}, podAffinity: {} },
    podDefaults: ['b', 'a'],
    pullSecrets: ['s']
  });
});

test("one layer's request never exceeds another's limit", () => {
  const base = Compute.parse({ cpu: 1, limits: pairs({ cpu: 2 }) });
  expect(layCompute(base, Compute.parse({ cpu: 8 })).limits).toEqual([]);
  expect(base.limits).toEqual(pairs({ cpu: '2' }));
  expect(lay({ cpu: 8 }, { limits: pairs({ cpu: 2 }) })).toMatchObject({
    cpu: '',
    limits: pairs({ cpu: '2' })
  });
});

test('compute without the optional fields stays without them', () => {
  expect(lay({}, {})).toStrictEqual(Compute.parse({}));
});

test('a mount path is the same with a final slash', () => {
  const [plain, slashed] = [
    { claim: 'a', path: '/data' },
    { claim: 'b', path: '/data/' }
  ];
  expect(problems({ volumes: [plain, slashed] }).volumes).toContain('Two things are mounted');
  const [under, over] = [plain, slashed].map(volume => Compute.parse({ volumes: [volume] }));
  expect(layCompute(under, over).volumes).toMatchObject([slashed]);
});
