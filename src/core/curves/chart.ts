import type { Chart, Curve, Trace } from '../../contract/curves';
import { isHeldOut } from './names';
import type { IPoint, Series } from './series';

/** Draw one metric's series over one axis. `stepsRecur` if steps are counted anew in each epoch. */
export function toChart(all: Series[], stepsRecur: boolean): Chart {
  const { metric, goal } = all[0].first.meaning;
  const points = all.flatMap(series => [...series.earlier.flat(), ...series.points]);
  const axis =
    !stepsRecur && spans(points, point => point.step)
      ? 'step'
      : spans(points, ({ epoch, part }) => (epoch === null ? null : epoch + (part ?? 1)))
        ? 'epoch'
        : spans(points, point => point.step)
          ? 'step'
          : 'count';
  const xOf = axis === 'epoch' ? epochOf(all, points) : (point: IPoint) => point[axis] ?? 0;
  const curves = all.map((series): Curve => {
    const { name, meaning, isPercent } = series.first;
    const { value } = series.points.at(-1)!;
    return {
      name,
      isHeldOut: isHeldOut(meaning.split),
      isPercent,
      ...toTrace(series.points, xOf),
      last: Number.isFinite(value) ? value : value > 0 ? 'inf' : value < 0 ? '-inf' : 'nan',
      earlier: series.earlier.map(undone => toTrace(undone, xOf))
    };
  });
  curves.sort((a, b) => Number(a.isHeldOut) - Number(b.isHeldOut));
  return { metric, axis, goal, curves };
}

/** Whether most points have this coordinate, and it tells them apart. */
function spans(points: IPoint[], read: (point: IPoint) => number | null): boolean {
  const known = points.map(read).filter(x => x !== null);
  return known.length * 2 > points.length && known.some(x => x !== known[0]);
}

/**
 * With one value for each epoch, x is the epoch as it was printed. With more it is the epochs
 * done, so that the first spans 0 to 1 whether it is called 0 or 1.
 */
function epochOf(all: Series[], points: IPoint[]): (point: IPoint) => number {
  const isExact = points.some(({ epoch }) => !Number.isInteger(epoch ?? 0));
  const isDivided =
    points.some(({ part }) => part !== null) ||
    all.some(series => series.points.some((p, at) => p.epoch === series.points[at - 1]?.epoch));
  const shift = isDivided && points.some(({ epoch }) => epoch === 0) ? 1 : 0;
  return ({ epoch, part }) =>
    epoch === null || isExact ? (epoch ?? 0) : epoch + shift - 1 + (part ?? 1);
}

/** Points that share an x are spread over the stretch that leads up to it. */
function toTrace(points: IPoint[], xOf: (point: IPoint) => number): Trace {
  const placed = points.map(point => ({ x: xOf(point), point })).sort((a, b) => a.x - b.x);
  const trace: Trace = { x: [], y: [] };
  for (let first = 0, next = 0; first < placed.length; first = next) {
    const { x } = placed[first];
    while (placed[next]?.x === x) {
      next += 1;
    }
    const tied = placed.slice(first, next).map(({ point }) => point);
    const stretch = Math.min(1, x - (placed[first - 1]?.x ?? 0));
    const last = tied[tied.length - 1].order;
    for (const { order, value } of tied) {
      const spread = x - (stretch * (last - order)) / (last - tied[0].order + 1);
      trace.x.push(Number(spread.toPrecision(12)));
      trace.y.push(Number.isFinite(value) ? value : null);
    }
  }
  return trace;
}

/** Null where the metric has no better and worse, or the curve no finite value. */
export function bestOf({ x, y }: Trace, goal: Chart['goal']): { x: number; y: number } | null {
  let best: { x: number; y: number } | null = null;
  for (const [at, value] of y.entries()) {
    if (goal && value !== null && (!best || (goal === 'low' ? value < best.y : value > best.y))) {
      best = { x: x[at], y: value };
    }
  }
  return best;
}
