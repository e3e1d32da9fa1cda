import path from 'node:path';
import * as z from 'zod';
import { isDamage, SlipwayError } from '../../contract/errors';
import type { Output } from '../../contract/operations';
import type { ScheduledRun, ScheduleFailure } from '../../contract/schedules';
import { isActive } from '../../core/runs/state';
import { keys } from '../../core/store/layout';
import { writeAtomically } from '../io/files';
import { readJsonOrNull } from '../io/json';
import { summaryOf } from '../runs/catalogue';
import type { Tracker } from '../runs/tracker';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { fromSummary, History } from './history';
import type { IFiring, IKept } from './keeper';
import { gather } from './keepers';
import { recordFiring } from './recording';

const MOST_ANNOUNCED = 2000;
/** An engine starts a run up to this long after its time. */
const LATE_MS = 90_000;
const SOON_MS = 5000;
const LONGEST_PAUSE_MS = 15 * 60_000;

/** Finds out how the schedules that record into this store have fared. */
export class Review {
  constructor(
    private readonly target: ClusterTarget,
    private readonly tracker: Tracker
  ) {}

  /** Changes nothing. */
  async failuresSince(since: number): Promise<ScheduleFailure[]> {
    const { runs, problem } = await this.look((firing, history) => history.describe(firing));
    if (problem) {
      throw problem;
    }
    return runs.filter(run => run.state === 'failed' && (run.finished ?? run.created) > since);
  }

  /** Record the runs that have begun, give up those that never will, and return the new failures. */
  async carryOut(): Promise<Output<'reviewSchedules'>> {
    const { kept, runs, problem } = await this.look(async (firing, history) => {
      await (this.isSettled(firing, history) || this.takeUp(firing));
      const summary = await summaryOf(this.target, { id: firing.id!, time: firing.created }, run =>
        run.settle()
      );
      return summary ? fromSummary(summary) : history.describe(firing);
    });
    for (const schedule of kept) {
      await schedule.tidy().catch(() => undefined); // The list names what is left.
    }
    const pauses = kept.filter(({ enabled }) => enabled).map(one => pauseFor(one, runs));
    return {
      failures: await this.unannounced(runs.filter(({ state }) => state === 'failed')),
      againMs: pauses.length || problem ? Math.min(...pauses, LONGEST_PAUSE_MS) : null
    };
  }

  private async look(describe: (firing: IFiring, history: History) => Promise<ScheduledRun>) {
    const ids = await this.scheduleIds();
    if (ids.size === 0) {
      return { kept: [], runs: [], problem: null };
    }
    const [history, { kept: all, problems }] = await Promise.all([
      History.read(this.tracker),
      gather(this.target, keeper => keeper.own())
    ]);
    const kept = all.filter(({ id }) => ids.has(id));
    const runs = new Map<string, ScheduleFailure>();
    for (const run of history.recorded.filter(({ schedule }) => ids.has(schedule!))) {
      runs.set(run.id, { ...fromSummary(run), schedule: run.schedule!, name: run.name });
    }
    for (const schedule of kept) {
      for (const firing of await schedule.unsuccessful()) {
        const known = runs.get(firing.id!);
        if (!known || isActive(known.state)) {
          const run = await describe(firing, history);
          runs.set(firing.id!, { ...run, schedule: schedule.id, name: schedule.name });
        }
      }
    }
    // An engine that cannot be asked matters only if one of the schedules may be there.
    const missing = kept.length < ids.size ? problems.at(0) : undefined;
    return {
      kept,
      runs: [...runs.values()].sort((a, b) => b.created - a.created),
      problem: missing ? new SlipwayError(missing.code, missing.message) : null
    };
  }

  /** With none of these, nothing is asked of Kubernetes or of Pipelines. */
  private async scheduleIds(): Promise<Set<string>> {
    try {
      const found = await (await this.target.store()).list(keys.scheduleIndex);
      return new Set(found.map(key => key.slice(keys.scheduleIndex.length)));
    } catch (error) {
      return (error as SlipwayError).code === 'no-store' ? new Set() : Promise.reject(error);
    }
  }

  private isSettled({ id, manifest }: IFiring, history: History): boolean {
    // A CronJob's pod cannot record its own job.
    return !manifest && history.recorded.some(run => run.id === id);
  }

  private async takeUp(firing: IFiring): Promise<void> {
    try {
      await recordFiring(await this.target.store(), firing);
      this.tracker.refresh(firing.id!);
    } catch (error) {
      // Without its template it stays a run that only the engine knows.
      if (!isDamage(error)) {
        throw error;
      }
    }
  }

  /** Losing the file costs only a second announcement. */
  private async unannounced(failures: ScheduleFailure[]): Promise<ScheduleFailure[]> {
    const file = path.join(this.target.host.home, 'announced.json');
    const keyOf = ({ pipelineRun, id, schedule, created }: ScheduleFailure) =>
      pipelineRun ?? id ?? `${schedule} ${created}`;
    const earlier = failures.length
      ? ((await readJsonOrNull(file, z.array(z.string()))) ?? [])
      : [];
    const fresh = failures.filter(failure => !earlier.includes(keyOf(failure)));
    if (fresh.length) {
      const all = new Set([...failures.map(keyOf), ...earlier]);
      await writeAtomically(file, JSON.stringify([...all].slice(0, MOST_ANNOUNCED)));
    }
    return fresh;
  }
}

/** Until just after its next time, or briefly while a run is due and has not been seen. */
function pauseFor(schedule: IKept, runs: ScheduleFailure[]): number {
  const now = Date.now();
  const since = Math.max(now - LATE_MS, schedule.facts?.updated ?? 0);
  const { next } = schedule.forecast(since, null);
  const due = next.findLast(time => time <= now);
  const own = runs.filter(run => run.schedule === schedule.id);
  const isAwaited = due && !own.some(run => run.created >= due || isActive(run.state));
  const coming = next.find(time => time > now) ?? Infinity;
  return isAwaited ? SOON_MS : coming - now + SOON_MS / 2;
}
