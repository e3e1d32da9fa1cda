import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { Profile } from '../../contract/profiles';
import { layCompute } from '../plan/layers';
import { findProfile, withProfile } from './profile';

const big = Profile.parse({
  name: 'big',
  title: 'Big GPU (A100)',
  cpu: 4,
  memory: '8Gi',
  memoryLimit: '16Gi',
  gpus: 2,
  image: 'torch:2',
  nodeSelector: { pool: 'gpu' },
  price: 3
});
const resolved = (...layers: object[]) =>
  withProfile(layers.map(layer => Compute.parse(layer)).reduce(layCompute), big);

test('a request without a limit has none', () => {
  expect(resolved({ profile: 'Big GPU (A100)' })).toMatchObject({
    profile: 'big',
    cpu: '4',
    gpus: '2',
    price: 3,
    limits: [
      { name: 'cpu', value: '' },
      { name: 'memory', value: '16Gi' }
    ]
  });
});

test('explicit fields win, and the price is only for the size that it was given for', () => {
  expect(resolved({ profile: 'big', image: 'mine', gpus: 2, cpu: '4000m' })).toMatchObject({
    image: 'mine',
    price: 3
  });
  const larger = resolved({ profile: 'big' }, { memory: '64Gi' });
  expect(larger).toMatchObject({ memory: '64Gi', limits: [{ name: 'cpu', value: '' }] });
  expect(larger).not.toHaveProperty('price');
});

test("a higher layer's profile replaces the sizes below it, and nothing else", () => {
  const below = { cpu: 1, gpus: 8, price: 9, image: 'mine', limits: [{ name: 'cpu', value: 1 }] };
  expect(resolved(below, { profile: 'big' })).toEqual(resolved({ profile: 'big', image: 'mine' }));
});

test.each(['big', 'BIG', 'Big GPU (A100)', 'big-gpu-a100'])('%s finds it', name => {
  expect(findProfile([Profile.parse({ name: 'other' }), big], name)).toBe(big);
});

test('a name without letters does not match a missing title', () => {
  expect(findProfile([Profile.parse({ name: 'other' })], '?')).toBeUndefined();
});
