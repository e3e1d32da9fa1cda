import type { Input } from '../../contract/operations';
import type { ClusterLink } from '../server/cluster-link';
import { ManagedObjects } from './objects';

export function managedHandlers(cluster: ClusterLink) {
  return {
    inspect: async ({ kind, name }: Input<'inspect'>) =>
      new ManagedObjects(cluster.require().client, kind).inspect(name),
    podsLog: async ({ kind, name, replica, seconds }: Input<'podsLog'>) =>
      new ManagedObjects(cluster.require().client, kind).log(name, replica, seconds)
  };
}
