import pLimit from 'p-limit';
import type { Step } from '../../contract/plan';
import type { resourcesOperations } from '../../contract/resources';
import { checkSteps } from '../../core/plan/compute';
import { STAND_IN_IMAGE } from '../../core/workloads/sketch';
import type { HandlersOf } from '../server/handlers-of';
import type { Session } from '../server/session';
import { stopOwner } from './stop';
import { demandOf } from './waiting-runs';

const STEPS_AT_ONCE = 8;

export function resourcesHandlers(session: Session): HandlersOf<typeof resourcesOperations> {
  const { cluster } = session;
  return {
    async followTopics({ listener, topics }) {
      session.topics.follow(listener, topics);
      return {};
    },
    resources: async () => cluster.view().resources(),
    holders: async gauge => cluster.view().holders(gauge),
    async share(input) {
      const target = cluster.require();
      const draft = await session.draft(input);
      checkSteps(draft.steps);
      const likeness = ({ compute, training }: Step) => JSON.stringify([compute, training]);
      const atHome = draft.steps.filter(step => input.target === 'cluster' && !step.compute.burst);
      const unlike = new Map(atHome.map(step => [likeness(step), step]));
      const demands = await pLimit(STEPS_AT_ONCE).map(unlike.values(), async step => {
        // The size is of interest before an image is chosen.
        const compute = { ...step.compute, image: step.compute.image || STAND_IN_IMAGE };
        return demandOf(target, draft, await target.complete({ ...step, compute }));
      });
      return cluster.view().shares(demands);
    },
    podOwner: async ({ pod }) => cluster.view().ownerOfPod(pod),
    async stopOwner(owner) {
      await stopOwner(cluster.require().client, owner);
      return {};
    },
    dashboard: async ({ seconds }) => cluster.view().dashboard(Date.now() - seconds * 1000),
    components: async () => cluster.view().components()
  };
}
