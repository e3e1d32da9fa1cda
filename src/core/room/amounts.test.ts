import { expect, test } from 'vitest';
import { toAmounts } from './amounts';

test.for<[string | number, bigint]>([
  ['0.1', 100n],
  ['.5', 500n],
  ['1.', 1000n],
  ['+3e-1', 300n],
  ['1n', 1n],
  ['100001u', 101n],
  ['0.1Gi', 107_374_182_400n],
  ['1E', 10n ** 21n],
  ['9007199254740993', 9_007_199_254_740_993_000n],
  [2, 2000n]
])('reads %j exactly, rounding up to a thousandth', ([text, cpu]) => {
  expect(toAmounts({ cpu: text })).toEqual({ cpu });
});
