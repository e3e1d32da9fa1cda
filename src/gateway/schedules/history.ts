import type { RunSummary } from '../../contract/runs';
import type { ScheduledRun } from '../../contract/schedules';
import { orNull } from '../io/faults';
import { summaryOf } from '../runs/catalogue';
import type { Tracker } from '../runs/tracker';
import type { IFiring } from './keeper';

/** As many as the tracker follows anyway. */
const RECENT_RUNS = 100;

export function fromSummary(run: RunSummary): ScheduledRun {
  const { id, pipelineRun = null, state, reason, created, finished } = run;
  return { id, pipelineRun, state, reason, created, finished };
}

/**
 * The runs of schedules, from two sources: the store knows more of a run and keeps it longer, and
 * only the engine knows of one whose pod never started.
 */
export class History {
  private constructor(
    private readonly tracker: Tracker,
    /** Newest first. */
    readonly recorded: RunSummary[]
  ) {}

  static async read(tracker: Tracker): Promise<History> {
    const { runs } = await tracker.list('', RECENT_RUNS);
    return new History(
      tracker,
      runs.filter(run => run.schedule)
    );
  }

  /** As the store has it, or with no id as the engine does. */
  async describe(firing: IFiring): Promise<ScheduledRun> {
    const { id, pipelineRun, state, reason, created, finished } = firing;
    const summary =
      id &&
      (this.recorded.find(run => run.id === id) ??
        (await summaryOf(this.tracker.target, { id, time: created }).catch(orNull)));
    return summary
      ? fromSummary(summary)
      : { id: null, pipelineRun, state, reason, created, finished };
  }

  async latest(schedule: string, firing: IFiring | null): Promise<ScheduledRun | null> {
    const recorded = this.recorded.find(run => run.schedule === schedule);
    return recorded && (!firing || recorded.created >= firing.created)
      ? fromSummary(recorded)
      : firing && this.describe(firing);
  }
}
