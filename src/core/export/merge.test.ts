import { expect, test } from 'vitest';
import { Step } from '../../contract/plan';
import { mergeSteps } from './merge';

function merged(...computes: object[]) {
  const steps = computes.map((compute, at) =>
    Step.parse({ id: `s${at}`, name: `s${at}`, after: [], cells: [at], keep: [], compute })
  );
  return mergeSteps(steps, [], 'all').compute;
}

test('steps agree on the default kind of GPU, whether they name it or not', () => {
  expect(merged({ gpus: 1 }, { gpus: 2, gpuResource: 'nvidia.com/gpu' }).gpus).toBe('2');
  expect(() => merged({ gpus: 1 }, { gpus: 1, gpuResource: 'amd.com/gpu' })).toThrow('kind of GPU');
});

test('the kind of GPU is that of the steps that have any', () => {
  expect(
    merged({ gpus: 1, gpuResource: 'amd.com/gpu' }, { gpus: 0, gpuResource: 'nvidia.com/gpu' })
  ).toMatchObject({ gpus: '1', gpuResource: 'amd.com/gpu' });
});

test('two claims at one path are refused, however it is spelled', () => {
  const mounting = (claim: string, path: string) => ({ volumes: [{ claim, path }] });
  expect(() => merged(mounting('a', '/data'), mounting('b', '/data/'))).toThrow('volume at /data,');
});
