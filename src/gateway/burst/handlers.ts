import type { burstOperations } from '../../contract/burst-operations';
import { SlipwayError } from '../../contract/errors';
import type { HandlersOf } from '../server/handlers-of';
import type { Session } from '../server/session';
import { secretOf } from './catalogue';
import { healthOf } from './health';
import { existingTarget, gatherValues } from './new-target';

export function burstHandlers(session: Session): HandlersOf<typeof burstOperations> {
  return {
    burstTargets: () => session.burstTargets().list(),
    targetHealth: ({ name }) => healthOf(() => session.burstTargets().open(name)),
    tryTarget: input =>
      healthOf(async () => {
        const home = session.cluster.require();
        const values = await gatherValues(home, input, await existingTarget(home, input.name));
        return session.burstTargets().fromValues(secretOf(input.name), values);
      }, true),
    async addTarget(input) {
      const home = session.cluster.require();
      const name = secretOf(input.name);
      const existing = await existingTarget(home, input.name);
      if (existing && !input.replace) {
        throw new SlipwayError(
          'conflict',
          `There is a target "${input.name}" already; edit it, or choose another name.`
        );
      }
      const values = await gatherValues(home, input, existing);
      await session.burstTargets().fromValues(name, values);
      const stringData = values as Record<string, string>;
      const body = { metadata: { ...existing?.metadata, name }, stringData };
      await (existing
        ? home.client.json('PUT', home.client.path('secrets', name), { body })
        : home.client.create('secrets', body));
      return session.burstTargets().describe(name, values);
    },
    async removeTarget({ name }) {
      const home = session.cluster.require();
      if (await existingTarget(home, name)) {
        await home.client.delete('secrets', secretOf(name));
      }
      return {};
    }
  };
}
