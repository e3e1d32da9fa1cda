import type { IValue } from './line';

/** Where training was when a value was printed. Which of these is x is decided for each chart. */
export interface IPosition {
  epoch: number | null;
  /** How much of the epoch was done, from 0 to 1. */
  part: number | null;
  step: number | null;
}

export interface IPoint extends IPosition {
  value: number;
  /** Its number in its series. */
  order: number;
  /** The most values that a series of its metric had by then. */
  count: number;
}

const MOST_POINTS = 1000;
const BUCKETS = 250;
const MOST_EARLIER = 4;

/** The values under one name, in bounded memory. */
export class Series {
  points: IPoint[] = [];
  readonly earlier: IPoint[][] = [];
  /** How many it has had, with those that were thinned out or gone back on. */
  seen = 0;
  varies = false;
  hasFractions = false;
  /** The cells began again, so a position that is repeated was gone back to. */
  isRestarted = false;

  constructor(readonly first: IValue) {}

  /** With `redraws`, it takes the place of a value at the same position. */
  add(value: number, position: IPosition, count: number, redraws: boolean): void {
    const last = this.points.at(-1);
    const isPlaced = position.epoch !== null || position.step !== null;
    const order = last && isPlaced ? compare(position, last) : 1;
    this.varies ||= !Object.is(value, this.first.value);
    this.hasFractions ||= !Number.isInteger(value);
    if (order < 0 || (order === 0 && this.isRestarted)) {
      this.goBack(position);
    } else if (order === 0 && redraws && position.part === last!.part) {
      last!.value = value;
      return;
    }
    this.isRestarted &&= !isPlaced;
    this.seen += 1;
    const previous = this.points.at(-1);
    this.points.push({
      epoch: position.epoch ?? previous?.epoch ?? null,
      part: position.part,
      step: position.step ?? previous?.step ?? null,
      value,
      order: (previous?.order ?? -1) + 1,
      count
    });
    if (this.points.length > MOST_POINTS) {
      this.points = thin(this.points, BUCKETS);
    }
  }

  private goBack(position: IPosition): void {
    const kept = this.points.findLastIndex(point => compare(point, position) < 0) + 1;
    const undone = this.points.splice(kept);
    // Processes that print to one log overtake each other by a step, which is no going back.
    if (undone.length < 2 && !this.isRestarted) {
      return;
    }
    if (this.earlier.push(thin(undone, BUCKETS / MOST_EARLIER)) > MOST_EARLIER) {
      this.earlier.shift();
    }
  }
}

/** What only one of the two knows says nothing about their order. */
function compare(a: IPosition, b: IPosition): number {
  const by = (x: number | null, y: number | null) => (x === null || y === null ? 0 : x - y);
  return by(a.epoch, b.epoch) || by(a.step, b.step) || by(a.part, b.part);
}

/** Keep both ends, and of each bucket the lowest, the highest and one that is not finite. */
function thin(points: IPoint[], buckets: number): IPoint[] {
  const span = points[points.length - 1].order - points[0].order + 1;
  // A power of two, so that each thinning only joins the buckets of the one before.
  const width = 2 ** Math.max(0, Math.ceil(Math.log2(span / buckets)));
  const extremes = new Map<number, { low?: IPoint; high?: IPoint; gap?: IPoint }>();
  for (const point of points) {
    const key = Math.floor(point.order / width);
    const bucket = extremes.get(key) ?? {};
    extremes.set(key, bucket);
    if (Number.isFinite(point.value)) {
      bucket.low = bucket.low && bucket.low.value <= point.value ? bucket.low : point;
      bucket.high = bucket.high && bucket.high.value >= point.value ? bucket.high : point;
    } else {
      bucket.gap ??= point;
    }
  }
  const kept = new Set([...extremes.values()].flatMap(bucket => Object.values(bucket)));
  return points.filter((point, at) => at === 0 || at === points.length - 1 || kept.has(point));
}
