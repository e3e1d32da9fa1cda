import type { LiveEvent } from '../../contract/operations';
import type { Step } from '../../contract/plan';
import type { RunSummary } from '../../contract/runs';
import type { IDemand } from '../../core/room/demand';
import { isActive } from '../../core/runs/state';
import { STAND_IN_STORE } from '../../core/workloads/sketch';
import { StoredRun, toLaunch } from '../runs/stored-run';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { prepare } from '../targets/cluster/preparation';
import { needsRoomForAll } from '../targets/cluster/turn';

export interface IWaitingStep {
  run: string;
  step: string;
  demand: IDemand;
}

/** What a step would create, whatever the store is. */
export async function demandOf(
  { namespace, training }: ClusterTarget,
  plan: Parameters<typeof toLaunch>[0],
  step: Step
): Promise<IDemand> {
  const store = { access: STAND_IN_STORE, secretSettings: {} };
  const { scalable } = await prepare(namespace, training, store, toLaunch(plan, 'draft', step, 1));
  return scalable.at(scalable.size);
}

/** Trainings that wait for room before their job is created, so that the cluster knows nothing of them. */
export class WaitingRuns {
  private readonly runs = new Map<string, { pending: string[]; steps?: Promise<IWaitingStep[]> }>();

  constructor(private readonly target: ClusterTarget) {}

  /** Returns whether anything changed. */
  hear(event: LiveEvent): boolean {
    return event.type === 'run'
      ? this.note(event.run)
      : event.type === 'removed' && this.runs.delete(event.id);
  }

  note({ id, state, steps }: RunSummary): boolean {
    const pending = steps.flatMap(step =>
      step.state === 'pending' && !step.burst && isActive(state) ? step.name : []
    );
    if (pending.length === 0) {
      return this.runs.delete(id);
    }
    const isNew = String(this.runs.get(id)?.pending) !== String(pending);
    if (isNew) {
      this.runs.set(id, { pending });
    }
    return isNew;
  }

  /** Some of them have a job by now. */
  async steps(): Promise<IWaitingStep[]> {
    const all = [...this.runs].map(([id, run]) => {
      // The run's own row says why it cannot be read.
      run.steps ??= this.read(id, run.pending).catch(() => []);
      return run.steps;
    });
    return (await Promise.all(all)).flat();
  }

  private async read(id: string, pending: string[]): Promise<IWaitingStep[]> {
    const plan = (await StoredRun.open(this.target, id))?.plan;
    const steps = plan?.steps.filter(step => pending.includes(step.name) && needsRoomForAll(step));
    return Promise.all(
      (steps ?? []).map(async step => ({
        run: id,
        step: step.id,
        demand: await demandOf(this.target, plan!, step)
      }))
    );
  }
}
