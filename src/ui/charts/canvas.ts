import UPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Trace } from '../../contract/curves';
import { type IScale, linearScale, LOG_SCALE } from '../../core/curves/scale';
import { numberLabel } from './labels';

export interface IStroke {
  trace: Trace;
  /** A CSS variable. */
  colour: string;
  isDashed: boolean;
  isFaded: boolean;
}

const MOST_DOTS = 40;
/** Less than this is more than the axis's labels can tell apart. */
const FLAT = 1e-5;

/** A chart's drawing. It alone uses uPlot, which is loaded with the first chart. */
export class Canvas {
  private plot: UPlot | null = null;
  private look = '';
  private strokes: IStroke[] = [];
  private isLog = false;
  private scale = LOG_SCALE;
  private readonly resizing = new ResizeObserver(() => this.plot?.setSize(this.size()));
  private readonly theming = new MutationObserver(() => this.draw(this.strokes, this.isLog));

  constructor(
    private readonly host: HTMLElement,
    private readonly onHover: (x: number | null) => void
  ) {
    this.resizing.observe(host);
    this.theming.observe(document.body, { attributeFilter: ['data-jp-theme-name'] });
  }

  dispose(): void {
    this.resizing.disconnect();
    this.theming.disconnect();
    this.plot?.destroy();
  }

  draw(strokes: IStroke[], isLog: boolean): void {
    this.strokes = strokes;
    this.isLog = isLog;
    this.scale = isLog ? LOG_SCALE : linearScale(strokes.flatMap(({ trace }) => trace.y));
    const series = strokes.map(stroke => this.seriesOf(stroke));
    const look = JSON.stringify([series, document.body.dataset.jpThemeName]);
    const data = aligned(strokes, this.scale);
    if (this.plot && look === this.look) {
      this.plot.setData(data);
    } else {
      this.look = look;
      this.plot?.destroy();
      this.plot = new UPlot(this.options(series), data, this.host);
    }
  }

  /** Move the cursor by so many points, as the keyboard does. From nowhere it goes to the last. */
  move(by: number | null): void {
    const { plot } = this;
    if (plot) {
      const [xs] = plot.data;
      const index = Math.max(
        0,
        Math.min((plot.cursor.idx ?? xs.length) + (by ?? 0), xs.length - 1)
      );
      plot.setCursor({
        left: by === null ? -10 : Math.max(plot.valToPos(xs[index], 'x'), 0),
        top: 0
      });
    }
  }

  private size() {
    return { width: this.host.clientWidth, height: this.host.clientHeight };
  }

  private style(variable: string): string {
    return getComputedStyle(this.host).getPropertyValue(variable).trim();
  }

  private seriesOf({ trace, colour, isDashed, isFaded }: IStroke): UPlot.Series {
    const stroke = this.style(colour);
    return {
      stroke,
      width: isFaded ? 1 : 1.5,
      alpha: isFaded ? 0.35 : 1,
      dash: isDashed ? [5 * devicePixelRatio, 3 * devicePixelRatio] : [],
      points: { show: trace.x.length <= MOST_DOTS, size: 4, fill: stroke }
    };
  }

  private options(series: UPlot.Series[]): UPlot.Options {
    const axis: UPlot.Axis = {
      stroke: this.style('--jp-ui-font-color2'),
      font: `11px ${this.style('--jp-ui-font-family')}`,
      grid: { stroke: this.style('--jp-border-color2'), width: 1 },
      ticks: { show: false },
      gap: 4
    };
    return {
      ...this.size(),
      padding: [8, 16, 0, 0],
      legend: { show: false },
      cursor: {
        y: false,
        drag: { x: false, y: false },
        points: { size: (_, at) => (this.strokes[at - 1]?.isFaded ? 0 : 7) }
      },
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
      ],
      series: [{}, ...series],
      hooks: {
        setCursor: [({ cursor: { idx }, data }) => this.onHover(data[0][idx ?? -1] ?? null)],
        draw: [plot => this.markGaps(plot)]
      }
    };
  }

  /** A value that was nan or infinite leaves a gap in its line, and a red stripe. */
  private markGaps(plot: UPlot): void {
    const { ctx, bbox } = plot;
    const columns = this.strokes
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
