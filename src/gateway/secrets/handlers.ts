import { SlipwayError } from '../../contract/errors';
import type { Input } from '../../contract/operations';
import { isNeverSent } from '../../core/secrets/names';
import { placeOnDisk, resolveUnderRoot } from '../io/files';
import type { Session } from '../server/session';
import { burstDestination, decide, homeDestination } from './consent';
import { unknownName } from './destinations';
import { awaitEnvironment, takeEnvironment } from './environment';

export function secretsHandlers({ host, root, cluster }: Session) {
  const notebookAt = async (path: string) => placeOnDisk(await resolveUnderRoot(root, path));
  return {
    async decideSecrets({ path, target, choices }: Input<'decideSecrets'>) {
      if (target === 'local') {
        throw new SlipwayError(
          'invalid',
          "A local run has the server's variables already; choose the cluster or a burst target."
        );
      }
      const wrong = Object.keys(choices).find(name => isNeverSent(name) || name.includes('='));
      if (wrong !== undefined) {
        throw unknownName(wrong);
      }
      const destination =
        target === 'cluster' ? homeDestination(cluster.require().client) : burstDestination(target);
      await decide(host, await notebookAt(path), destination, choices);
      return {};
    },
    awaitEnvironment: () => awaitEnvironment(host),
    async takeEnvironment({ path, ticket }: Input<'takeEnvironment'>) {
      return { isChanged: await takeEnvironment(host, ticket, await notebookAt(path)) };
    }
  };
}
