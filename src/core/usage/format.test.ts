import { expect, test } from 'vitest';
import { formatMemoryShare } from './format';

test.for([
  [1.5 * 2 ** 30, 4 * 2 ** 30, '1.5 / 4 GiB'],
  [0, 2 ** 40, '0 / 1 TiB'],
  [192 * 2 ** 20, 2 ** 40, '192 MiB / 1 TiB'],
  [2 ** 20, 0, '1 / 0 MiB']
] as const)('%d of %d bytes read "%s"', ([used, limit, text]) => {
  expect(formatMemoryShare(used, limit)).toBe(text);
});
