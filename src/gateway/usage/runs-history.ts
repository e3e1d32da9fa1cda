import pLimit from 'p-limit';
import { isDamage } from '../../contract/errors';
import type { Line, Window } from '../../contract/usage';
import { type Footprint, footprintOf, linesOf } from '../../core/run-usage/lines';
import { isActive } from '../../core/runs/state';
import { type IUsageKey, keys } from '../../core/store/layout';
import { readIndex } from '../runs/catalogue';
import { allAttempts, StoredRun } from '../runs/stored-run';
import type { IStore } from '../stores/store';
import type { ITarget } from '../targets/target';
import { SampleReader } from './runs-samples';

const MOST_RUNS = 500;
const RUNS_AT_ONCE = 8;
/** A run that began this long before a window is taken to have ended by then. */
const LONGEST_RUN_MS = 30 * 86_400_000;
const ACTIVE_FOR_MS = 5000;
/** Kubeflow Pipelines can take a failed run up again. */
const FAILED_FOR_MS = 10 * 60_000;

const histories = new WeakMap<IStore, Map<string, RunHistory>>();

/** What the pods of a target's runs used together, without those on burst targets. */
export async function runsLines(target: ITarget, window: Window): Promise<Line[]> {
  const [store, index] = await Promise.all([target.store(), readIndex(target)]);
  const known = histories.get(store) ?? new Map<string, RunHistory>();
  histories.set(store, known);
  const newest = index.slice(0, MOST_RUNS);
  const ids = new Set(newest.map(({ id }) => id));
  [...known.keys()].filter(id => !ids.has(id)).forEach(id => known.delete(id));

  const end = window.start + window.step * window.count;
  const near = newest.filter(({ time }) => time < end && time > window.start - LONGEST_RUN_MS);
  const found = await pLimit(RUNS_AT_ONCE).map(near, ({ id }) => {
    const history = known.get(id) ?? new RunHistory(store, id);
    known.set(id, history);
    return history.between(target, window.start, end);
  });
  // Where runs were left out, a sum would be too low.
  const wholeFrom = index[MOST_RUNS]?.time ?? -Infinity;
  return linesOf(found.flat(), window, Date.now()).map(line => ({
    ...line,
    values: line.values.map((value, at) =>
      window.start + at * window.step < wholeFrom ? null : value
    )
  }));
}

class RunHistory {
  private readonly reader: SampleReader<Footprint>;
  /** Kept only while the run is active. */
  private run: StoredRun | null = null;
  private listed: Promise<IUsageKey[]> = Promise.resolve([]);
  private holdsUntil = 0;

  constructor(
    store: IStore,
    private readonly id: string
  ) {
    this.reader = new SampleReader(store, footprintOf);
  }

  async between(target: ITarget, start: number, end: number): Promise<Footprint[]> {
    if (Date.now() > this.holdsUntil) {
      this.holdsUntil = Date.now() + ACTIVE_FOR_MS;
      this.listed = this.list(target).catch((error: unknown) => {
        this.holdsUntil = isDamage(error) ? Date.now() + FAILED_FOR_MS : 0;
        return isDamage(error) ? [] : Promise.reject(error);
      });
    }
    const inside = (await this.listed).filter(({ since, until }) => since < end && until > start);
    return (await this.reader.read(inside)).map(({ kept }) => kept);
  }

  private async list(target: ITarget): Promise<IUsageKey[]> {
    const run = this.run ?? (await StoredRun.open(target, this.id));
    if (!run?.isOwn) {
      this.holdsUntil = run ? Infinity : this.holdsUntil;
      return [];
    }
    const { summary, records } = await run.status(ACTIVE_FOR_MS);
    const listed = await this.reader.list(keys.usage(this.id));
    this.run = isActive(summary.state) ? run : null;
    if (!this.run) {
      const mayGoOn = run.record.onPipelines && summary.state !== 'succeeded';
      this.holdsUntil = mayGoOn ? Date.now() + FAILED_FOR_MS : Infinity;
    }
    const away = allAttempts(records).filter(({ launch }) => launch?.burst);
    return listed.filter(
      ({ key }) => !away.some(({ attempt }) => key.startsWith(keys.attemptUsage(attempt)))
    );
  }
}
