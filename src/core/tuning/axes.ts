import type { Dimension } from '../../contract/tuning';
import { linearScale, LOG_SCALE } from '../curves/scale';
import { typedForm } from '../plan/parameters';

/** Places are from 0 to 1. */
export interface IAxis<Value> {
  place(value: Value): number;
  ticks: { at: number; value: number | string }[];
}

const MARGIN = 0.06;
/** A list of numbers that is longer lies on a scale. */
const MOST_LABELS = 8;

export function numberAxis(values: number[], isLog: boolean): IAxis<number> {
  const scale = isLog && values.every(value => value > 0) ? LOG_SCALE : linearScale(values);
  const places = values.map(value => scale.place(value)!);
  const [least, most] = [Math.min(...places), Math.max(...places)];
  const margin = (most - least) * MARGIN || 0.5;
  const [low, high] = [least - margin, most + margin];
  const within = (place: number) => (place - low) / (high - low);
  return {
    place: value => within(scale.place(value)!),
    ticks: scale
      .ticks(low, high)
      .map(place => ({ at: within(place), value: Number(scale.valueAt(place).toPrecision(12)) }))
  };
}

/** `tried` and the values that it places are JSON texts. */
export function dimensionAxis({ range, values }: Dimension, tried: string[]): IAxis<string> {
  const listed = [...new Set([...values, ...tried])];
  const numbers = [...(range ? [range.min, range.max] : []), ...listed].map(Number);
  if ((range || listed.length > MOST_LABELS) && numbers.every(Number.isFinite)) {
    const { place, ticks } = numberAxis(numbers, range?.isLog ?? false);
    return { place: json => place(Number(json)), ticks };
  }
  const place = (json: string) => (listed.indexOf(json) + 0.5) / listed.length;
  const every = Math.ceil(listed.length / MOST_LABELS);
  const labelled = listed.filter((_, at) => at % every === 0);
  return { place, ticks: labelled.map(json => ({ at: place(json), value: typedForm(json) })) };
}
