/**
 * A y axis as a plain linear one. A loss that diverges passes 1e30 in a few steps, and a chart
 * library's own scales draw nothing that far out.
 */
export interface IScale {
  /** Null for a value that it cannot show. */
  place(value: number): number | null;
  valueAt(place: number): number;
  /** The places to label between two others. */
  ticks(low: number, high: number): number[];
}

const TICKS = 5;

export function linearScale(values: (number | null)[]): IScale {
  const largest = values.reduce<number>((most, value) => Math.max(most, Math.abs(value ?? 0)), 0);
  const unit = Number(`1e${Math.floor(Math.log10(largest || 1))}`) || largest;
  return { place: value => value / unit, valueAt: place => place * unit, ticks: roundNumbers };
}

export const LOG_SCALE: IScale = {
  place: value => (value > 0 ? Math.log10(value) : null),
  valueAt: place => 10 ** place,
  ticks(low, high) {
    if (high - low > 2.5) {
      return roundNumbers(low, high).filter(Number.isInteger);
    }
    const decade = Math.floor(low);
    const within =
      high - low > 1
        ? [1, 10, 100, 1000].flatMap(power => [power, 2 * power, 5 * power])
        : roundNumbers(10 ** (low - decade), 10 ** (high - decade));
    return within.map(one => decade + Math.log10(one)).filter(at => at >= low && at <= high);
  }
};

function roundNumbers(low: number, high: number): number[] {
  const rough = (high - low) / (TICKS + 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const all = Array.from({ length: TICKS + 2 }, (_, at) => (first + at) * step);
  return all.filter(tick => tick <= high + step / 1e6);
}
