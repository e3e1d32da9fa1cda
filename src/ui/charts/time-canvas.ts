import type UPlot from 'uplot';
import { amountTicks, tickLabel, type Unit } from '../../core/history/amount-axis';
import { Surface } from './surface';

export interface ITimeLines {
  /** In milliseconds, ascending. */
  times: number[];
  series: {
    label: string;
    /** One for each time. Null is a gap. */
    values: (number | null)[];
    /** Which colour and dashes it has; by default those of its position. */
    hue?: number;
  }[];
  /** Horizontal lines, such as a quota. */
  marks: { label: string; value: number }[];
  unit: Unit;
}

const MINUTE_MS = 60_000;
const LABEL_HEIGHT = 13;

/** Draws amounts over time. */
export class TimeCanvas extends Surface<ITimeLines> {
  private ticks: number[] = [];

  override draw(lines: ITimeLines): void {
    const all = [...lines.series.flatMap(one => one.values), ...lines.marks.map(one => one.value)];
    const largest = all.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
    this.ticks = amountTicks(lines.unit, largest);
    super.draw(lines);
  }

  protected data(): UPlot.AlignedData {
    return [this.drawing.times, ...this.drawing.series.map(({ values }) => values)];
  }

  protected series(): UPlot.Series[] {
    return this.drawing.series.map(({ hue }, index) => {
      const line = this.line({ hue: hue ?? index });
      return {
        ...line,
        points: {
          show: false,
          size: 4,
          fill: line.stroke,
          filter: (plot, at) => alone(plot.data[at])
        }
      };
    });
  }

  protected frame(axis: UPlot.Axis): Partial<UPlot.Options> {
    const top = () => this.ticks.at(-1)!;
    return {
      ms: 1,
      padding: [8, 26, 0, 0],
      scales: {
        x: {
          range: (_, first, last) =>
            first < last ? [first, last] : [first - MINUTE_MS, first + MINUTE_MS]
        },
        y: { range: () => [0, top()] }
      },
      axes: [
        {
          ...axis,
          size: 22,
          space: 62,
          values: (_, ticks, __, ___, step) => ticks.map(time => timeTick(time, step))
        },
        {
          ...axis,
          size: 58,
          splits: () => this.ticks,
          values: (_, ticks) => ticks.map(tick => tickLabel(this.drawing.unit, tick, top()))
        }
      ]
    };
  }

  protected decorate(plot: UPlot): void {
    const { ctx, bbox } = plot;
    const pixel = devicePixelRatio;
    ctx.save();
    ctx.strokeStyle = ctx.fillStyle = this.style('--jp-ui-font-color1');
    ctx.font = `${11 * pixel}px ${this.style('--jp-ui-font-family')}`;
    ctx.textAlign = 'left';
    ctx.textBaseline = 'middle';
    ctx.lineWidth = pixel;
    ctx.setLineDash([2 * pixel, 3 * pixel]);
    let last = { y: -Infinity, right: 0 };
    for (const { label, value } of this.drawing.marks.toSorted((a, b) => b.value - a.value)) {
      const y = Math.round(plot.valToPos(value, 'y', true)) + 0.5;
      // Marks that lie close, as a request and its limit often do, have their labels side by side.
      const left = (y - last.y < LABEL_HEIGHT * pixel ? last.right : bbox.left) + 8 * pixel;
      last = { y, right: left + ctx.measureText(label).width };
      ctx.beginPath();
      ctx.moveTo(bbox.left, y);
      ctx.lineTo(bbox.left + bbox.width, y);
      ctx.stroke();
      const hasRoomAbove = y - bbox.top > LABEL_HEIGHT * pixel;
      ctx.fillText(label, left, y + (hasRoomAbove ? -7 : 9) * pixel);
    }
    ctx.restore();
  }
}

/** A value between two gaps makes no line, so it gets a dot. */
function alone(values: ArrayLike<number | null | undefined>): number[] {
  const has = (at: number) => typeof values[at] === 'number';
  return Array.from(values, (_, at) => at).filter(at => has(at) && !has(at - 1) && !has(at + 1));
}

/** Midnight is labelled with its day. */
function timeTick(time: number, step: number): string {
  const date = new Date(time);
  return time === new Date(time).setHours(0, 0, 0, 0)
    ? date.toLocaleDateString([], { month: 'short', day: 'numeric' })
    : date.toLocaleTimeString([], { timeStyle: step < MINUTE_MS ? 'medium' : 'short' });
}
