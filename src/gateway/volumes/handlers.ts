import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import type { Volume, volumeOperations } from '../../contract/volumes';
import { describeVolume } from '../../core/volumes/describe';
import { usersOfClaims } from '../../core/volumes/users';
import type { ClusterLink } from '../server/cluster-link';
import type { HandlersOf } from '../server/handlers-of';
import { Volumes } from './volumes';

export function volumeHandlers(cluster: ClusterLink): HandlersOf<typeof volumeOperations> {
  const volumes = () => new Volumes(cluster.require().client);
  return {
    async volumes() {
      const { managed } = cluster.view();
      const { mirrors } = managed;
      let users: ReturnType<typeof usersOfClaims> | undefined;
      return managed.list<V1PersistentVolumeClaim, Volume>('volume', seen => {
        users ??= usersOfClaims({
          pods: mirrors.pods.all ?? [],
          servers: mirrors.managed.notebook.all ?? [],
          tensorboards: mirrors.managed.tensorboard.all ?? [],
          find: mirrors.find
        });
        return describeVolume(seen, users.get(seen.object.metadata!.name!) ?? []);
      });
    },
    storageClasses: async () => volumes().storageClasses(),
    createVolume: async volume =>
      volumes()
        .create(volume)
        .then(() => ({})),
    growVolume: async ({ name, size }) =>
      volumes()
        .grow(name, size)
        .then(() => ({})),
    deleteVolume: async ({ name }) =>
      volumes()
        .delete(name)
        .then(() => ({}))
  };
}
