import { expect, test } from 'vitest';
import { amountTicks, tickLabel, type Unit } from './amount-axis';

test.each<[Unit, number, string]>([
  ['cores', 0, '0|0.0025|0.005|0.0075|0.01'],
  ['cores', 0.3, '0|0.1|0.2|0.3'],
  ['cores', 64, '0|20|40|60|80'],
  ['bytes', 3e9, '0|1 GiB|2 GiB|3 GiB'],
  ['bytes', 2 ** 30, '0|0.25 GiB|0.5 GiB|0.75 GiB|1 GiB'],
  ['bytes', 300 * 2 ** 20, '0|128 MiB|256 MiB|384 MiB'],
  ['ratio', 0.02, '0%|25%|50%|75%|100%']
])('an axis of %s up to %d reads %s', (unit, largest, expected) => {
  const ticks = amountTicks(unit, largest);
  expect(ticks.map(tick => tickLabel(unit, tick, ticks.at(-1)!)).join('|')).toBe(expected);
});
