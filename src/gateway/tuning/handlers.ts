import type { Input } from '../../contract/operations';
import type { Session } from '../server/session';
import { Creation } from './creation';
import { draftSweep } from './draft';
import { Experiments } from './experiments';

export function tuningHandlers(session: Session) {
  const { cluster, root } = session;
  const experiments = () => new Experiments(cluster.require(), cluster.view().managed, root);
  const creation = async (input: Input<'previewTuning'>) => {
    const target = cluster.require();
    const { draft, search } = await draftSweep(session, input);
    return new Creation(target, input.sweep, draft, search);
  };
  return {
    tunings: async () => experiments().list(),
    tuning: async ({ name }: Input<'tuning'>) => experiments().describe(name),
    trialLog: async (input: Input<'trialLog'>) => experiments().log(input),
    previewTuning: async (input: Input<'previewTuning'>) => (await creation(input)).preview(),
    async createTuning({ requestId, ...input }: Input<'createTuning'>) {
      await (await creation(input)).create(requestId);
      return { name: input.sweep.name };
    },
    async deleteTuning({ name }: Input<'deleteTuning'>) {
      await experiments().delete(name);
      return {};
    }
  };
}
