import UPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { colourOf, type ILineLook, strokeOf } from './labels';

/** Where a chart is drawn. It follows its size and the theme. uPlot loads with the first one. */
export abstract class Surface<Drawing> {
  private plot: UPlot | null = null;
  private look = '';
  protected drawing!: Drawing;
  private readonly resizing = new ResizeObserver(() => this.plot?.setSize(this.size()));
  private readonly theming = new MutationObserver(() => this.plot && this.draw(this.drawing));

  constructor(
    private readonly host: HTMLElement,
    private readonly onHover: (x: number | null) => void
  ) {
    this.resizing.observe(host);
    this.theming.observe(document.body, { attributeFilter: ['data-jp-theme-name'] });
  }

  protected abstract data(): UPlot.AlignedData;
  protected abstract series(): UPlot.Series[];
  /** `axis` has the look that all axes share. */
  protected abstract frame(axis: UPlot.Axis): Partial<UPlot.Options>;
  /** Draw over the lines. */
  protected abstract decorate(plot: UPlot): void;

  dispose(): void {
    this.resizing.disconnect();
    this.theming.disconnect();
    this.plot?.destroy();
  }

  draw(drawing: Drawing): void {
    this.drawing = drawing;
    const series = this.series();
    const look = JSON.stringify([series, document.body.dataset.jpThemeName]);
    if (this.plot && look === this.look) {
      this.plot.setData(this.data());
    } else {
      this.look = look;
      this.plot?.destroy();
      this.plot = new UPlot(this.options(series), this.data(), this.host);
      // A change of theme hides the page for less than a frame, and the plot then has no size.
      this.resizing.unobserve(this.host);
      this.resizing.observe(this.host);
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

  protected style(variable: string): string {
    return getComputedStyle(this.host).getPropertyValue(variable).trim();
  }

  protected line(look: ILineLook): { stroke: string; width: number; dash: number[] } {
    const { dashes, width } = strokeOf(look);
    const dash = dashes.map(length => length * devicePixelRatio);
    return { stroke: this.style(colourOf(look.hue)), width, dash };
  }

  private size() {
    return { width: this.host.clientWidth, height: this.host.clientHeight };
  }

  private options(series: UPlot.Series[]): UPlot.Options {
    return {
      ...this.size(),
      padding: [8, 16, 0, 0],
      ...this.frame({
        stroke: this.style('--jp-ui-font-color2'),
        font: `11px ${this.style('--jp-ui-font-family')}`,
        grid: { stroke: this.style('--jp-border-color2'), width: 1 },
        ticks: { show: false },
        gap: 4
      }),
      legend: { show: false },
      cursor: {
        y: false,
        drag: { x: false, y: false },
        points: { size: (_, at) => ((series[at - 1]?.alpha ?? 1) < 1 ? 0 : 7) }
      },
      series: [{}, ...series],
      hooks: {
        setCursor: [({ cursor: { idx }, data }) => this.onHover(data[0][idx ?? -1] ?? null)],
        draw: [plot => this.decorate(plot)]
      }
    };
  }
}
