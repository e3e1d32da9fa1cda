import { SlipwayError } from '../../contract/errors';
import type { serverOperations } from '../../contract/servers';
import { claimsOf } from '../../core/kubernetes/objects';
import { toYaml } from '../../core/kubernetes/yaml';
import { STOPPED } from '../../core/resources/slim';
import { ANNOTATIONS, isStopped, type NotebookObject } from '../../core/servers/kind';
import { describeUsers } from '../../core/volumes/users';
import { ManagedObjects } from '../managed/objects';
import { stopOwner } from '../resources/stop';
import type { ClusterLink } from '../server/cluster-link';
import type { HandlersOf } from '../server/handlers-of';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { Volumes } from '../volumes/volumes';
import { serverChoices } from './choices';
import { checkServer, createServer } from './create';
import { ServerList } from './list';

export function serverHandlers(cluster: ClusterLink): HandlersOf<typeof serverOperations> {
  const lists = new WeakMap<ClusterTarget, ServerList>();
  const servers = () => new ManagedObjects<NotebookObject>(cluster.require().client, 'notebook');
  return {
    async servers() {
      const target = cluster.require();
      lists.set(target, lists.get(target) ?? new ServerList(target, cluster.view().managed));
      return lists.get(target)!.list();
    },
    serverChoices: async ({ cloneOf }) => serverChoices(cluster.require(), cloneOf),
    async checkServer(request) {
      const { notebook, claims, room } = await checkServer(cluster.require(), request);
      return { room, yaml: toYaml([notebook, ...claims]) };
    },
    createServer: async input => createServer(cluster.require(), input).then(() => ({})),
    async startServer({ name }) {
      const objects = servers();
      const server = await objects.require(name);
      if (isStopped(server)) {
        await requireVolumes(objects, server);
        const annotations = { [STOPPED]: null, [ANNOTATIONS.started]: new Date().toISOString() };
        await objects.patch(name, { metadata: { annotations } });
      }
      return {};
    },
    async stopServer({ name }) {
      const objects = servers();
      await objects.require(name);
      await stopOwner(objects.client, { kind: 'notebook', name });
      return {};
    },
    deleteServer: async ({ name }) =>
      servers()
        .delete(name)
        .then(() => ({}))
  };
}

/** Its pod would wait for good, or share a ReadWriteOnce volume with another server. */
async function requireVolumes(
  { client }: ManagedObjects<NotebookObject>,
  { metadata, spec }: NotebookObject
): Promise<void> {
  const volumes = await new Volumes(client).current();
  for (const claim of claimsOf(spec?.template?.spec)) {
    const volume = volumes.find(({ name, phase }) => name === claim && phase !== 'deleting');
    if (!volume) {
      throw new SlipwayError(
        'invalid',
        `Its volume "${claim}" was deleted; create one of that name, or make a new server.`
      );
    }
    const rivals = volume.users.filter(
      ({ kind, name, isActive }) => kind === 'notebook' && isActive && name !== metadata!.name
    );
    if (rivals.length && !volume.isShareable) {
      throw new SlipwayError(
        'conflict',
        `Its volume "${claim}" is ${volume.accessModes[0]}, and ${describeUsers(rivals)} has it; stop that first.`
      );
    }
  }
}
