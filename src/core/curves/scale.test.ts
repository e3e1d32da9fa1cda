import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { type IScale, linearScale, LOG_SCALE } from './scale';

const labels = (scale: IScale, low: number, high: number) =>
  scale
    .ticks(scale.place(low)!, scale.place(high)!)
    .map(tick => Number(scale.valueAt(tick).toPrecision(6)));

test('ticks are round numbers, however wide or narrow the range', () => {
  expect(labels(linearScale([3e38, null]), 0, 3e38)).toContain(2e38);
  expect(labels(LOG_SCALE, 0.5, 1e30)).toEqual([1, 1e10, 1e20, 1e30]);
  expect(labels(LOG_SCALE, 0.15, 6)).toEqual([0.2, 0.5, 1, 2, 5]);
  expect(labels(LOG_SCALE, 0.49, 0.71)).toEqual([0.5, 0.55, 0.6, 0.65, 0.7]);
});

test('any finite value has a modest place', () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), value => {
      expect(Math.abs(linearScale([value]).place(value)!)).toBeLessThan(11);
      expect(LOG_SCALE.place(value) === null).toBe(value <= 0);
    })
  );
});
