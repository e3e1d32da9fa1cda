import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { layCompute } from '../plan/layers';
import { withNamedBursts, withRunTarget } from './steps';

const notebook = Compute.parse({
  image: 'home:ppc64le',
  memory: '8Gi',
  queue: 'team',
  env: [{ name: 'MODE', value: 'fast' }],
  volumes: [{ claim: 'data', path: '/data' }],
  overflow: ['spare']
});

test('a step that bursts keeps its sizes and variables, and nothing that only home has', () => {
  const laid = layCompute(notebook, Compute.parse({ burst: 'gpus', pullSecrets: ['theirs'] }));
  expect(laid).toMatchObject({ image: '', volumes: [], memory: '8Gi', env: notebook.env });
  expect([laid.queue, laid.pullSecrets]).toEqual([undefined, ['theirs']]);
  expect(layCompute({ ...laid, image: 'x86' }, Compute.parse({ burst: 'gpus' })).image).toBe('x86');
});

test("a run's own target takes the compute as it is, and only a cluster overflows", () => {
  const on = (run: Parameters<typeof withRunTarget>[1]) =>
    withRunTarget({ compute: notebook }, run).compute;
  expect(on({ burst: 'gpus', remote: true })).toEqual({
    ...notebook,
    burst: 'gpus',
    overflow: undefined
  });
  expect(on({ remote: true }).overflow).toEqual(['spare']);
  expect(on({ remote: false }).overflow).toBeUndefined();
});

test('a step that is not there cannot burst', () => {
  const steps = [{ name: 'train', compute: notebook }];
  expect(() => withNamedBursts(steps, { trian: 'gpus' })).toThrow(/no step "trian".*train/);
});
