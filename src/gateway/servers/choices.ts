import type { V1ResourceQuota } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import type { ServerChoices, ServerOptions } from '../../contract/servers';
import { isGpu } from '../../core/room/amounts';
import { blankDraft, cloneDraft } from '../../core/servers/draft';
import type { NotebookObject } from '../../core/servers/kind';
import { typeOfImage, typeOfServer } from '../../core/servers/types';
import type { IPodDefault } from '../../core/workloads/pod-defaults';
import { tolerating } from '../kubernetes/client';
import { ManagedObjects } from '../managed/objects';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { Volumes } from '../volumes/volumes';
import { ownServer } from './list';
import { serverOptions } from './options';

export interface IGround {
  choices: Omit<ServerChoices, 'draft' | 'storageClasses'>;
  podDefaults: IPodDefault[];
}

/** What a new server is checked against. */
export async function readGround(target: ClusterTarget): Promise<IGround> {
  const [options, servers, volumes, found, self] = await Promise.all([
    serverOptions(target),
    new ManagedObjects<NotebookObject>(target.client, 'notebook').all(),
    new Volumes(target.client).current(),
    target.training.podDefaults(),
    ownServer(target)
  ]);
  const podDefaults = found ?? [];
  const ownFirst = servers.toSorted(
    (a, b) => Number(b.metadata!.name === self) - Number(a.metadata!.name === self)
  );
  return {
    podDefaults,
    choices: {
      options: { ...options, images: imagesOf(options, ownFirst) },
      servers: servers.map(({ metadata }) => metadata!.name!),
      volumes,
      configurations: podDefaults
        .filter(({ metadata }) => !metadata?.ownerReferences?.length)
        .map(({ metadata, spec }) => ({ name: metadata!.name!, description: spec?.desc ?? '' }))
    }
  };
}

export async function serverChoices(
  target: ClusterTarget,
  cloneOf: string | undefined
): Promise<ServerChoices> {
  const servers = new ManagedObjects<NotebookObject>(target.client, 'notebook');
  await servers.requireCreatable();
  const [{ choices, podDefaults }, storageClasses] = await Promise.all([
    readGround(target),
    new Volumes(target.client).storageClasses()
  ]);
  if (cloneOf === undefined) {
    return { ...choices, storageClasses, draft: blankDraft(choices, podDefaults) };
  }
  const name = cloneOf || (await ownServer(target));
  if (!name) {
    throw new SlipwayError(
      'invalid',
      `This JupyterLab is not a notebook server of namespace "${target.client.namespace}"; clone one from the list of servers, or create a new one.`
    );
  }
  const original = await servers.require(name);
  const draft = cloneDraft(original, choices, podDefaults, await gpuResources(target));
  return { ...choices, storageClasses, draft };
}

/** Kubeflow's own list cannot be read, so without an admin's the namespace's images stand in. */
function imagesOf({ images }: ServerOptions, servers: NotebookObject[]): ServerOptions['images'] {
  const inUse = servers.flatMap(({ metadata, spec }) => {
    const image = spec?.template?.spec?.containers.at(0)?.image;
    return image ? { image, title: '', type: typeOfServer(metadata?.annotations, image) } : [];
  });
  return (images.length ? images : inUse)
    .filter(({ image }, at, all) => all.findIndex(other => other.image === image) === at)
    .map(one => ({ ...one, type: one.type ?? typeOfImage(one.image) }));
}

async function gpuResources({ client }: ClusterTarget): Promise<string[]> {
  const quotas = await tolerating([403], client.list<V1ResourceQuota>('resourcequotas'));
  return (quotas ?? [])
    .flatMap(({ spec }) => Object.entries(spec?.hard ?? {}))
    .flatMap(([key, count]) => (Number(count) ? key.replace(/^requests\./, '') : []))
    .filter(key => isGpu(key) && !key.startsWith('limits.'));
}
