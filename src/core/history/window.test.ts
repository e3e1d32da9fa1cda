import { expect, test } from 'vitest';
import { endsOf, windowOf } from './window';

test.each([
  [900, 15, 60],
  [901, 15, 61],
  [21_600, 60, 360],
  [86_400, 300, 288],
  [604_800, 1800, 336]
])('%d s have steps of %d s, %d times', (seconds, step, count) => {
  const window = windowOf(seconds, 1e12);
  expect(window).toMatchObject({ step: step * 1000, count });
  expect(endsOf(window).at(-1)).toBe(1e12);
});
