import type UPlot from 'uplot';
import type { Trace } from '../../contract/curves';
import { type IScale, linearScale, LOG_SCALE } from '../../core/curves/scale';
import { type ILineLook, numberLabel } from './labels';
import { Surface } from './surface';

interface IStroke {
  trace: Trace;
  look: ILineLook;
  isFaded: boolean;
}

const MOST_DOTS = 40;
/** Less than this is more than the axis's labels can tell apart. */
const FLAT = 1e-5;

interface ICurves {
  strokes: IStroke[];
  isLog: boolean;
}

/** Draws a training's curves. */
export class Canvas extends Surface<ICurves> {
  private scale = LOG_SCALE;

  override draw(curves: ICurves): void {
    const { strokes, isLog } = curves;
    this.scale = isLog ? LOG_SCALE : linearScale(strokes.flatMap(({ trace }) => trace.y));
    super.draw(curves);
  }

  protected data(): UPlot.AlignedData {
    return aligned(this.drawing.strokes, this.scale);
  }

  protected series(): UPlot.Series[] {
    return this.drawing.strokes.map(({ trace, look, isFaded }) => {
      const line = this.line(look);
      return {
        ...line,
        ...(isFaded && { width: 1, alpha: 0.35 }),
        points: { show: trace.x.length <= MOST_DOTS, size: 4, fill: line.stroke }
      };
    });
  }

  protected frame(axis: UPlot.Axis): Partial<UPlot.Options> {
    return {
      scales: { x: { time: false }, y: { range: (_, low, high) => padded(low ?? 0, high ?? 0) } },
      axes: [
        {
          ...axis,
          size: 22,
          space: 60,
          values: (_, ticks) => ticks.map(x => (x === null ? '' : numberLabel(x, 6))),
          filter: ({ data: [xs] }, ticks) =>
            Array.from(xs).every(Number.isInteger)
              ? ticks.map(x => (Number.isInteger(x) ? x : null))
              : ticks
        },
        {
          ...axis,
          size: 54,
          splits: (_, __, low, high) => this.scale.ticks(low, high),
          values: (_, ticks) => ticks.map(at => numberLabel(this.scale.valueAt(at), 6))
        }
      ]
    };
  }

  /** A value that was nan or infinite leaves a gap in its line, and a red stripe. */
  protected decorate(plot: UPlot): void {
    const { ctx, bbox } = plot;
    const columns = this.drawing.strokes
      .filter(({ isFaded }) => !isFaded)
      .flatMap(({ trace }) => trace.x.filter((_, at) => trace.y[at] === null))
      .map(x => Math.round(plot.valToPos(x, 'x', true)));
    ctx.save();
    ctx.fillStyle = this.style('--jp-error-color1');
    ctx.globalAlpha = 0.4;
    ctx.beginPath();
    columns.forEach(left => ctx.rect(left - 1, bbox.top, 2 * devicePixelRatio, bbox.height));
    ctx.fill();
    ctx.restore();
  }
}

function padded(low: number, high: number): [number, number] {
  const margin = high - low > FLAT ? (high - low) / 16 : 0.5;
  return [low - margin, high + margin];
}

/** uPlot wants one list of x. It draws through an undefined, and leaves a gap at a null. */
function aligned(strokes: IStroke[], scale: IScale): UPlot.AlignedData {
  const xs = [...new Set(strokes.flatMap(({ trace }) => trace.x))].sort((a, b) => a - b);
  const columns = strokes.map(({ trace }) => {
    const byX = new Map(trace.x.map((x, at) => [x, trace.y[at]]));
    return xs.map(x => byX.get(x)).map(y => (typeof y === 'number' ? scale.place(y) : y));
  });
  return [xs, ...columns];
}
