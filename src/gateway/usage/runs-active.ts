import pLimit from 'p-limit';
import { toProblem } from '../../contract/errors';
import type { ActiveRun, ActiveUsage } from '../../contract/run-usage';
import type { RunSummary, TargetName } from '../../contract/runs';
import { mayHavePods, replicaUsage } from '../../core/run-usage/replicas';
import { currentAttempt, isActive } from '../../core/runs/state';
import { keys } from '../../core/store/layout';
import { StoredRun } from '../runs/stored-run';
import type { Tracker } from '../runs/tracker';
import type { ITarget } from '../targets/target';
import { readSampled } from './runs-usage';

const RUNS_AT_ONCE = 8;

/** The latest use of all active runs. Their states are the trackers', so no cluster is asked. */
export class ActiveRuns {
  private readonly opened = new Map<string, StoredRun>();

  async read(trackers: [TargetName, Tracker][]): Promise<ActiveUsage> {
    const lists = await Promise.all(
      trackers.map(async ([name, tracker]) => ({ name, tracker, ...(await tracker.active()) }))
    );
    const active = lists
      .flatMap(({ tracker, runs }) => runs.map(summary => ({ target: tracker.target, summary })))
      .sort((a, b) => b.summary.created - a.summary.created);
    const ids = new Set(active.map(({ summary }) => summary.id));
    [...this.opened.keys()].filter(id => !ids.has(id)).forEach(id => this.opened.delete(id));
    return {
      runs: await pLimit(RUNS_AT_ONCE).map(active, one => this.describe(one.target, one.summary)),
      problems: lists.flatMap(({ name, problem }) => (problem ? { target: name, ...problem } : []))
    };
  }

  private async describe(target: ITarget, summary: RunSummary): Promise<ActiveRun> {
    const { id, name } = summary;
    const steps = summary.steps.map(({ name, state, burst }): ActiveRun['steps'][number] => ({
      ...{ name, state, burst },
      replicas: []
    }));
    const described = { id, name, steps: steps.filter(({ state }) => isActive(state)) };
    try {
      const run = steps.some(({ state }) => mayHavePods(state)) && (await this.open(target, id));
      const records = run ? (await run.records()).steps : [];
      await Promise.all(
        records.map(async (step, position) => {
          const current = currentAttempt(step);
          if (run && current && mayHavePods(steps[position].state)) {
            const sampled = await readSampled(run, keys.attemptUsage(current.attempt));
            if (sampled.length || steps[position].state === 'running') {
              steps[position].replicas = replicaUsage(current, sampled, true, Date.now());
            }
          }
        })
      );
      return { ...described, problem: null };
    } catch (error) {
      return { ...described, problem: toProblem(error) };
    }
  }

  private async open(target: ITarget, id: string): Promise<StoredRun | null> {
    const known = this.opened.get(id);
    const run = known?.target === target ? known : await StoredRun.open(target, id);
    if (run) {
      this.opened.set(id, run);
    }
    return run;
  }
}
