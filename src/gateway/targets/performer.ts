import type { Step } from '../../contract/plan';
import type { ClusterTarget } from './cluster/cluster';
import type { IPerformer, ITarget } from './target';

const performers = new WeakMap<ITarget, Promise<IPerformer>>();

/** What starts and follows a step's attempts: the run's own target, unless the step deploys or may burst. */
export async function performerOf(home: ITarget, step: Step): Promise<IPerformer> {
  if (step.deploy) {
    return new (await import('../serving/performer')).DeployPerformer(home as ClusterTarget);
  }
  if (!step.burst) {
    return home;
  }
  return performers.get(home) ?? performers.set(home, home.host.bursts(home)).get(home)!;
}
