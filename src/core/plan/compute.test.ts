import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { computeProblems } from './compute';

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
