import { type Problem, toProblem } from '../../contract/errors';
import type { LiveEvent } from '../../contract/operations';
import type { RunSummary } from '../../contract/runs';
import { isActive } from '../../core/runs/state';
import { settleAndRevive } from '../conductor/revive';
import type { ITarget } from '../targets/target';
import { findRuns, type IIndexEntry, readIndex, summaryOf } from './catalogue';

/** The newest runs are always followed; older ones once they have been listed. */
const FOLLOWED = 100;

/** Keeps a target's runs up to date. All it holds can be rebuilt from the store and the target. */
export class Tracker {
  /** Why changes are not arriving; undefined until the first answer. */
  watchProblem: Problem | null | undefined;
  private storeProblem: Problem | null = null;
  private index: IIndexEntry[] = [];
  private readonly summaries = new Map<string, RunSummary | null>();
  private readonly due = new Set<string>();
  private indexIsDue = false;
  private working = false;
  private following: AbortController | null = null;

  constructor(
    readonly target: ITarget,
    private readonly emit: (event: LiveEvent) => void,
    private readonly onHealthChange: () => void = () => undefined
  ) {}

  follow(): void {
    if (this.following) {
      return;
    }
    const { signal } = (this.following = new AbortController());
    const trouble = (error: unknown) => this.setProblem('watchProblem', error);
    this.target.watch(
      { changed: id => this.refresh(id), resync: () => this.resync(), trouble },
      signal
    );
    const poll = setInterval(() => {
      this.indexIsDue ||= this.storeProblem?.code === 'unreachable';
      this.refresh(...this.activeIds());
    }, this.target.pollMs);
    signal.addEventListener('abort', () => clearInterval(poll));
  }

  rest(): void {
    this.following?.abort();
    this.following = null;
    this.watchProblem = undefined;
  }

  resync(): void {
    this.indexIsDue = true;
    this.refresh(...this.activeIds());
  }

  refresh(...ids: string[]): void {
    ids.forEach(id => this.due.add(id));
    if (!this.working && (this.due.size || this.indexIsDue)) {
      this.working = true;
      void this.work();
    }
  }

  /** Changes nothing outside this process. Where the store is away, it gives what it last knew. */
  async list(
    search: string,
    limit: number
  ): Promise<{ runs: RunSummary[]; problem: Problem | null }> {
    const known = async ({ id }: IIndexEntry) => this.summaries.get(id) ?? null;
    if (!this.watchProblem) {
      try {
        this.index = await readIndex(this.target);
        const runs = await findRuns(this.index, entry => this.summary(entry), search, limit);
        return { runs, problem: null };
      } catch (error) {
        const problem = toProblem(error);
        const runs = await findRuns(this.index, known, search, limit);
        return {
          runs,
          problem: problem.code === 'asleep' && this.following ? this.storeProblem : problem
        };
      }
    }
    return { runs: await findRuns(this.index, known, search, limit), problem: this.watchProblem };
  }

  /** While it follows the target, this costs no request. */
  async active(): Promise<{ runs: RunSummary[]; problem: Problem | null }> {
    const { runs, problem } = this.following
      ? { runs: [...this.summaries.values()], problem: this.watchProblem ?? this.storeProblem }
      : await this.list('', FOLLOWED);
    return { runs: runs.flatMap(run => (run && isActive(run.state) ? run : [])), problem };
  }

  private async summary(entry: IIndexEntry): Promise<RunSummary | null> {
    const known = this.summaries.get(entry.id);
    if (known !== undefined && (this.following || !known || !isActive(known.state))) {
      return known;
    }
    const summary = await summaryOf(this.target, entry);
    // While following, `update` may have stored a newer one in the meantime.
    if (!this.following || !this.summaries.has(entry.id)) {
      this.summaries.set(entry.id, summary);
    }
    return summary;
  }

  private activeIds(): string[] {
    return [...this.summaries.values()].flatMap(run => (run && isActive(run.state) ? run.id : []));
  }

  private async work(): Promise<void> {
    let ids: string[] = [];
    try {
      while (this.due.size || this.indexIsDue) {
        const withIndex = this.indexIsDue;
        ids = [...this.due];
        this.due.clear();
        this.indexIsDue = false;
        await this.target.wake();
        if (withIndex) {
          await this.updateIndex();
        }
        await Promise.all(ids.map(id => this.update(id)));
        this.setProblem('storeProblem', null);
      }
    } catch (error) {
      // The next poll tries them again.
      ids.forEach(id => this.due.add(id));
      this.setProblem('storeProblem', error);
    } finally {
      this.working = false;
    }
  }

  private async updateIndex(): Promise<void> {
    this.index = await readIndex(this.target);
    const present = new Set(this.index.map(entry => entry.id));
    const gone = [...this.summaries.keys()].filter(id => !present.has(id));
    gone.forEach(id => this.due.add(id));
    const unsettled = this.index.slice(0, FOLLOWED).filter(({ id }) => !this.summaries.has(id));
    await findRuns(unsettled, entry => this.update(entry.id, entry.time));
    this.emit({ type: 'runs' });
  }

  private async update(id: string, time = this.summaries.get(id)?.created ?? Date.now()) {
    const before = this.summaries.get(id);
    const run = await summaryOf(this.target, { id, time }, settleAndRevive);
    if (run || this.index.some(entry => entry.id === id)) {
      this.summaries.set(id, run);
    } else {
      this.summaries.delete(id);
    }
    if (JSON.stringify(run) !== JSON.stringify(before ?? null)) {
      this.emit(run ? { type: 'run', run } : { type: 'removed', id });
    }
    return run;
  }

  private setProblem(which: 'watchProblem' | 'storeProblem', error: unknown): void {
    const problem = error ? toProblem(error) : null;
    if (JSON.stringify(problem) !== JSON.stringify(this[which])) {
      this[which] = problem;
      this.onHealthChange();
      this.emit({ type: 'runs' });
    }
  }
}
