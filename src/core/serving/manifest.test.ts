import { expect, test } from 'vitest';
import { patchBetween } from './manifest';

test('a patch removes what is gone, replaces lists whole, and leaves out what is the same', () => {
  const before = {
    limits: { cpu: '1', 'nvidia.com/gpu': '1' },
    args: ['a', 'b'],
    image: 'x',
    same: { a: 1 }
  };
  const after = { limits: { cpu: '1' }, args: ['a'], image: undefined, same: { a: 1 }, count: 0 };
  expect(patchBetween(before, after)).toEqual({
    limits: { 'nvidia.com/gpu': null },
    args: ['a'],
    image: null,
    count: 0
  });
});
