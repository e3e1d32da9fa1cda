import { formatMemory } from '../usage/format';

export type Unit = 'cores' | 'bytes' | 'ratio' | 'number';

const MOST_INTERVALS = 4;
/** An idle pod's noise is not blown up to the chart's height. */
const LEAST_TOP = { cores: 0.01, bytes: 2 ** 20, ratio: 1, number: 0.01 };

/** Round ticks from zero to at least `largest`. Bytes are round in binary units. */
export function amountTicks(unit: Unit, largest: number): number[] {
  const top = Math.max(largest, LEAST_TOP[unit]);
  const rough = top / MOST_INTERVALS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step =
    unit === 'bytes'
      ? 2 ** Math.ceil(Math.log2(rough))
      : power * ([1, 2, 2.5, 5].find(factor => factor * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, at) => at * step);
}

/** All ticks of an axis are in the unit of its top. */
export function tickLabel(unit: Unit, value: number, top: number): string {
  if (unit === 'bytes') {
    return value ? formatMemory(value, top) : '0';
  }
  return unit === 'ratio' ? `${Math.round(value * 100)}%` : String(Number(value.toPrecision(4)));
}
