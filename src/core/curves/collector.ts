import type { Chart } from '../../contract/curves';
import type { JournalEvent } from '../../contract/journal';
import { toChart } from './chart';
import type { ILine, IValue } from './line';
import { isHeldOut } from './names';
import { type IPosition, Series } from './series';
import { StreamReader } from './stream';
import { readTable } from './table';

const MOST_SERIES = 200;
const MOST_CHARTS = 24;
const MOST_CURVES = 6;
/** Metrics, but also the start of `Error: 404`. */
const EVERYDAY_WORDS = ['error', 'err', 'map'];

/** What earlier lines have said about where training is. */
class Whereabouts {
  epoch: number | null = null;
  step: number | null = null;
  /** Of the last bar, and of all the bars before it. */
  barDone = 0;
  barsBefore = 0;
  /** Keras has drawn the epoch's last bar, so another is that of `evaluate`. */
  kerasBar: 'open' | 'full' | 'ended' = 'open';
}

/** Finds the curves in what one process prints and shows. Its memory is bounded. */
export class CurveCollector {
  private readonly series = new Map<string, Series>();
  private readonly counts = new Map<string, number>();
  private readonly streams = {
    stdout: new StreamReader((line, isFinal) => this.take(line, isFinal)),
    stderr: new StreamReader((line, isFinal) => this.take(line, isFinal))
  };
  private now = new Whereabouts();
  private stepsRecur = false;
  private stepEpoch: number | null = null;
  private lastCell = -1;
  private table = { id: '', rows: 0 };

  add(event: JournalEvent): void {
    if (event.type === 'stream') {
      this.addText(event.text, event.name);
    } else if (event.type === 'cell') {
      this.flush();
      if (event.index <= this.lastCell) {
        this.restart();
      }
      this.lastCell = event.index;
    } else if ((event.type === 'display' || event.type === 'update') && event.displayId) {
      this.addTable(event.displayId, event.data['text/html']);
    }
  }

  addText(text: string, stream: 'stdout' | 'stderr' = 'stdout'): void {
    this.streams[stream].add(text);
  }

  /** The process has ended, perhaps in the middle of a line. */
  flush(): void {
    Object.values(this.streams).forEach(stream => stream.flush());
  }

  /** Losses first, and otherwise as they were first printed. */
  charts(): Chart[] {
    const byMetric = new Map<string, Series[]>();
    for (const series of [...this.series.values()].filter(isWorthCharting)) {
      const { meaning, isPercent } = series.first;
      const key = `${meaning.metric}${isPercent ? '%' : ''}`;
      byMetric.set(key, [...(byMetric.get(key) ?? []), series].slice(0, MOST_CURVES));
    }
    const weight = ([{ first }]: Series[]) =>
      first.meaning.metric === 'loss' ? 0 : first.meaning.goal ? 1 : 2;
    return [...byMetric.values()]
      .sort((a, b) => weight(a) - weight(b))
      .slice(0, MOST_CHARTS)
      .map(all => toChart(all, this.stepsRecur));
  }

  private restart(): void {
    this.now = new Whereabouts();
    this.series.forEach(series => (series.isRestarted = true));
  }

  private addTable(id: string, html: unknown): void {
    // The last row is read again, because it gets its validation columns later.
    const first = id === this.table.id ? Math.max(0, this.table.rows - 1) : 0;
    const rows = typeof html === 'string' ? readTable(html, first) : [];
    if (rows.length) {
      this.table = { id, rows: first + rows.length };
    }
    for (const { epoch, step, values } of rows) {
      values.forEach(value => this.record(value, { epoch, step, part: null }, true));
    }
  }

  private take(line: ILine, isFinal: boolean): void {
    const { now } = this;
    const { bar, progress, values } = line;
    // tqdm draws a bar at zero with the words and values of the one before.
    if (bar === 'tqdm' && progress?.done === 0) {
      return;
    }
    this.move(line);
    const isEvaluation = bar === 'keras' && now.kerasBar === 'ended' && now.epoch !== null;
    const isFull = progress !== null && progress.done === progress.total;
    if (bar === 'keras' && isFull && !isEvaluation) {
      now.kerasBar = 'full';
    }
    if (isFinal && now.kerasBar === 'full') {
      now.kerasBar = 'ended';
    }
    if (isEvaluation || !values.length) {
      return;
    }
    const position = this.positionOf(line);
    for (const value of values) {
      // Lightning's bar repeats the last validation all through the next epoch.
      const isLeftOver =
        bar === 'tqdm' &&
        !isFull &&
        isHeldOut(value.meaning.split) &&
        Object.is(this.series.get(value.name)?.points.at(-1)?.value, value.value);
      if (!isLeftOver) {
        this.record(value, position, bar !== null);
      }
    }
  }

  private move({ epoch, step }: ILine): void {
    const { now } = this;
    if (epoch !== null) {
      now.epoch = epoch;
      now.kerasBar = 'open';
    }
    if (step !== null) {
      const isNewEpoch = now.epoch !== null && now.epoch > (this.stepEpoch ?? Infinity);
      this.stepsRecur ||= isNewEpoch && now.step !== null && step <= now.step;
      now.step = step;
      this.stepEpoch = now.epoch;
    }
  }

  private positionOf({ progress, step }: ILine): IPosition {
    const { now } = this;
    if (progress && now.epoch === null && step === null) {
      // With no epoch to tell one pass from the next, the passes are laid end to end.
      now.barsBefore += progress.done < now.barDone ? now.barDone : 0;
      now.barDone = progress.done;
      now.step = now.barsBefore + progress.done;
    }
    const part = progress?.total ? Math.min(progress.done / progress.total, 1) : null;
    const isStale = this.stepsRecur && this.stepEpoch !== now.epoch;
    return { epoch: now.epoch, step: isStale ? null : now.step, part };
  }

  private record(value: IValue, position: IPosition, redraws: boolean): void {
    const series = this.series.get(value.name) ?? this.open(value);
    if (series) {
      const { metric } = value.meaning;
      const count = Math.max(series.seen + 1, this.counts.get(metric) ?? 0);
      this.counts.set(metric, count);
      series.add(value.value, position, count, redraws);
    }
  }

  /** When there is no room, those that have not become curves make way. */
  private open(value: IValue): Series | null {
    if (this.series.size >= MOST_SERIES) {
      const idle = [...this.series.values()].filter(series => !isWorthCharting(series));
      const unknown = idle.filter(({ first }) => !first.meaning.isKnown);
      for (const { first } of unknown.length ? unknown : idle) {
        this.series.delete(first.name);
        this.counts.delete(first.meaning.metric);
      }
    }
    if (this.series.size >= MOST_SERIES) {
      return null;
    }
    this.series.set(value.name, new Series(value));
    return this.series.get(value.name)!;
  }
}

/** A setting never changes, and a name that says nothing is more likely a counter if it is whole. */
function isWorthCharting({ seen, varies, hasFractions, first: { meaning } }: Series): boolean {
  if (EVERYDAY_WORDS.includes(meaning.metric)) {
    return varies && hasFractions;
  }
  return seen > 1 && (meaning.goal !== null || (varies && (meaning.isKnown || hasFractions)));
}
