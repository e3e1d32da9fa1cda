import { messageOf } from '../../contract/errors';
import type { LiveEvent } from '../../contract/operations';
import type { RunList, RunSummary } from '../../contract/runs';
import { isActive } from '../../core/runs/state';
import type { Client } from '../client/client';
import { Model } from '../common/model';

const PAGE = 100;
const TYPING_MS = 250;

interface IRunsState extends Omit<RunList, 'runs'> {
  /** The newest runs, and those that the search found. Null until the first answer. */
  runs: ReadonlyMap<string, RunSummary> | null;
  search: string;
  limit: number;
  problem: string | null;
}

export class RunsModel extends Model<IRunsState> {
  /** Events that came while the list was on its way, and so may be newer than it. */
  private meanwhile: LiveEvent[] | null = null;
  private isOutdated = false;
  private typing: number | undefined;

  constructor(
    private readonly client: Client,
    private readonly onEnd: (run: RunSummary) => void
  ) {
    super({ runs: null, more: false, problems: [], search: '', limit: PAGE, problem: null });
  }

  apply(event: LiveEvent): void {
    if (event.type === 'runs') {
      void this.refresh();
    } else if (event.type === 'run' || event.type === 'removed') {
      this.meanwhile?.push(event);
      this.setRuns(new Map(this.state.runs), [event]);
    }
  }

  /** Show a run that this tab has just started, unless an event has brought it already. */
  add(run: RunSummary): void {
    if (!this.state.runs?.has(run.id)) {
      this.apply({ type: 'run', run });
    }
  }

  setSearch(search: string): void {
    this.update({ search });
    clearTimeout(this.typing);
    this.typing = window.setTimeout(() => this.refresh(), TYPING_MS);
  }

  showMore(): void {
    this.update({ limit: this.state.limit + PAGE });
    void this.refresh();
  }

  async refresh(): Promise<void> {
    this.isOutdated = true;
    while (this.isOutdated && !this.meanwhile) {
      this.isOutdated = false;
      this.meanwhile = [];
      const { search, limit } = this.state;
      try {
        const lists = await Promise.all(
          [...new Set([search, ''])].map(text => this.client.call('runs', { search: text, limit }))
        );
        const runs = new Map(lists.flatMap(list => list.runs).map(run => [run.id, run]));
        this.update({ more: lists[0].more, problems: lists[0].problems, problem: null });
        this.setRuns(runs, this.meanwhile);
      } catch (error) {
        this.update({ problem: messageOf(error) });
      }
      this.meanwhile = null;
    }
  }

  private setRuns(runs: Map<string, RunSummary>, events: LiveEvent[]): void {
    for (const event of events) {
      if (event.type === 'run') {
        runs.set(event.run.id, event.run);
      } else if (event.type === 'removed') {
        runs.delete(event.id);
      }
    }
    const before = this.state.runs;
    this.update({ runs });
    for (const run of runs.values()) {
      const earlier = before?.get(run.id);
      if (earlier && isActive(earlier.state) && !isActive(run.state)) {
        this.onEnd(run);
      }
    }
  }
}
