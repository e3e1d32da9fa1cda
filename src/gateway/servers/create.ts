import type { KubernetesObject, V1PersistentVolumeClaim } from '@kubernetes/client-node';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { Input } from '../../contract/operations';
import type { ServerRequest } from '../../contract/servers';
import type { Room } from '../../contract/training';
import { findProfile } from '../../core/profiles/profile';
import type { NotebookObject } from '../../core/servers/kind';
import { newClaimsOf, scalableOf, toNotebook } from '../../core/servers/manifest';
import { firstProblem, serverProblems } from '../../core/servers/problems';
import { computeOfServer, volumesOf } from '../../core/servers/request';
import { tolerating } from '../kubernetes/client';
import { ManagedObjects } from '../managed/objects';
import { requireFreeService, roomOfPods } from '../managed/room';
import { listProfiles } from '../profiles/catalogue';
import { stopOwner } from '../resources/stop';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { Volumes } from '../volumes/volumes';
import { readGround } from './choices';

/** Marks what one request made, so that a repeat finishes it and a failure removes nothing else. */
const REQUEST = 'slipway/notebook-request';
const EDITOR = 'default-editor';

export interface ICheckedServer {
  notebook: NotebookObject;
  claims: V1PersistentVolumeClaim[];
  room: Room;
}

/** Ask the cluster about everything that could keep the server from starting. It creates nothing. */
export async function checkServer(
  target: ClusterTarget,
  request: ServerRequest
): Promise<ICheckedServer> {
  const { client, host } = target;
  const servers = new ManagedObjects<NotebookObject>(client, 'notebook');
  const [{ choices, podDefaults }, profiles, original, serviceAccount] = await Promise.all([
    readGround(target),
    request.profile ? listProfiles(host, async () => client) : null,
    request.cloneOf ? servers.require(request.cloneOf) : null,
    serviceAccountOf(target)
  ]);
  const profile = profiles ? findProfile(profiles.profiles, request.profile) : undefined;
  const clonedImage = original?.spec?.template?.spec?.containers[0].image;
  const problem = firstProblem(serverProblems(request, choices, { profile, clonedImage }));
  if (problem) {
    throw new SlipwayError('invalid', problem);
  }
  const compute = computeOfServer(request, choices.options, profile);
  const { namespace } = client;
  const ingredients = { request, compute, namespace, podDefaults, serviceAccount, original };
  const [notebook, claims] = [toNotebook(ingredients), newClaimsOf(request)];
  await servers.create(notebook, { dryRun: true });
  await Promise.all([requireFreeService(client, request.name), new Volumes(client).check(claims)]);
  // The API server itself adds what PodDefaults bring.
  const [{ template }] = scalableOf({ ...ingredients, podDefaults: [] }).at({
    nodes: 1,
    gpus: Number(compute.gpus)
  }).pods;
  const room = await roomOfPods(client, request.name, template, scalableOf(ingredients));
  return { notebook, claims, room };
}

/**
 * The server is made before its volumes, and waits for them. So wherever this is cut off, there is
 * no volume without a server.
 */
export async function createServer(
  target: ClusterTarget,
  { requestId, wait, ...request }: Input<'createServer'>
): Promise<void> {
  const servers = new ManagedObjects<NotebookObject>(target.client, 'notebook');
  const volumes = new Volumes(target.client).objects;
  const isOurs = (object: KubernetesObject | null) =>
    object?.metadata?.annotations?.[REQUEST] === requestId;
  const marked = <T extends KubernetesObject>(object: T): T => ({
    ...object,
    metadata: {
      ...object.metadata,
      annotations: { ...object.metadata?.annotations, [REQUEST]: requestId }
    }
  });
  const claims = newClaimsOf(request);
  const moves = volumesOf(request).some(({ source }) => source === 'move');

  if (!isOurs(await servers.find(request.name))) {
    const { notebook, room } = await checkServer(target, request);
    // Stopping the original may be what makes room.
    if (room.verdict === 'never' || (room.verdict === 'busy' && !wait && !moves)) {
      throw new SlipwayError(room.verdict === 'busy' ? 'conflict' : 'invalid', room.message!);
    }
    await servers.create(marked(notebook));
  }
  try {
    for (const claim of claims) {
      if (!isOurs(await volumes.find(claim.metadata!.name!))) {
        await volumes.create(marked(claim));
      }
    }
    if (moves && request.cloneOf) {
      await stopOwner(target.client, { kind: 'notebook', name: request.cloneOf });
    }
  } catch (error) {
    try {
      for (const { metadata } of claims) {
        if (isOurs(await volumes.find(metadata!.name!))) {
          await volumes.delete(metadata!.name!);
        }
      }
      await servers.delete(request.name);
    } catch {
      throw new SlipwayError(
        'conflict',
        `${messageOf(error)} The half-made server "${request.name}" could not be removed; delete it and its new volumes.`
      );
    }
    throw error;
  }
}

/** Only Kubeflow's web app would set it. Elsewhere the namespace's default account stands. */
async function serviceAccountOf({ client }: ClusterTarget): Promise<string | undefined> {
  const exists = client.get('serviceaccounts', EDITOR).then(Boolean);
  return (await tolerating([403], exists)) === false ? undefined : EDITOR;
}
