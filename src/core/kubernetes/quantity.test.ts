import { expect, test } from 'vitest';
import { parseQuantity } from './quantity';

test.each([
  ['2', 2],
  ['700m', 0.7],
  ['.5', 0.5],
  ['1.5Gi', 1.5 * 2 ** 30],
  ['3G', 3e9],
  ['12e6', 12e6],
  ['1E', 1e18],
  ['1E3', 1000],
  ['250n', 2.5e-7]
])('%s is %d', (text, amount) => expect(parseQuantity(text)).toBe(amount));

test.each(['', '4GB', '4gi', '1K', '1,5', '4 Gi', 'Gi', '1e999', 'NaN'])(
  '%j is no quantity',
  text => expect(parseQuantity(text)).toBeNull()
);
