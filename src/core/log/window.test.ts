import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { windowOf } from './window';

const ROW = 18;
const SHOWN = 700;
const counts = fc.oneof(fc.integer({ min: 40, max: 3e6 }), fc.constantFrom(40, 888_889, 1e6));

test('a few rows cover the view, and stay inside a box that browsers can hold', () => {
  fc.assert(
    fc.property(
      counts,
      fc.double({ min: 0, max: 1, noNaN: true }),
      fc.boolean(),
      (count, share, fromEnd) => {
        const range = windowOf(count, ROW, 0, SHOWN).height - SHOWN;
        const scrolled = Math.round(range * (fromEnd ? 1 - share : share));
        const { first, end, top, height } = windowOf(count, ROW, scrolled, SHOWN);
        const bottom = top + (end - first) * ROW;
        const edges = [0, top, scrolled, scrolled + SHOWN, bottom, height, 17e6];
        expect(edges).toEqual(edges.toSorted((a, b) => a - b));
        expect(end - first).toBeLessThan(100);
      }
    )
  );
});

test('the first and the last row can be reached', () => {
  fc.assert(
    fc.property(counts, count => {
      expect(windowOf(count, ROW, 0, SHOWN)).toMatchObject({ first: 0, top: 0 });
      const { first, end, top, height } = windowOf(count, ROW, Infinity, SHOWN);
      expect([end, top + (end - first) * ROW]).toEqual([count, height]);
    })
  );
});
