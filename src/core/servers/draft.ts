import {
  type ServerChoices,
  type ServerOptions,
  ServerRequest,
  ServerVolume
} from '../../contract/servers';
import { AccessMode, type Volume } from '../../contract/volumes';
import { freeName } from '../managed/names';
import { isSamePath } from '../paths';
import { isGpu } from '../room/amounts';
import { type IPodDefault, labelsFor, selects } from '../workloads/pod-defaults';
import type { NotebookObject } from './kind';
import { LANGUAGE_VARIABLE, SHARED_MEMORY } from './manifest';
import { HOME, LONGEST_NAME } from './request';
import { typeOfServer } from './types';

type Choices = Pick<ServerChoices, 'options' | 'servers' | 'volumes'>;

export function blankVolume(options: ServerOptions): ServerVolume {
  return ServerVolume.parse({ size: options.volume.default });
}

export function blankDraft({ options }: Choices, podDefaults: IPodDefault[]): ServerRequest {
  const isWanted = (one: IPodDefault) =>
    [one.metadata!.name!, ...Object.keys(labelsFor(one))].some(name =>
      options.configurations.includes(name)
    );
  return ServerRequest.parse({
    name: '',
    image: options.images.at(0)?.image,
    type: options.images.at(0)?.type,
    cpu: options.cpu.default,
    cpuLimit: options.cpu.default,
    memory: options.memory.default,
    memoryLimit: options.memory.default,
    gpus: options.gpus.default,
    gpuVendor: options.gpuVendors.length === 1 ? options.gpuVendors[0].resource : '',
    workspace: blankVolume(options),
    configurations: podDefaults.filter(isWanted).map(one => one.metadata!.name!)
  });
}

/** The same server with a GPU. `gpuResources` are those that the namespace is known to have. */
export function cloneDraft(
  { metadata, spec }: NotebookObject,
  { options, servers, volumes }: Choices,
  podDefaults: IPodDefault[],
  gpuResources: string[]
): ServerRequest {
  const pod = spec!.template!.spec!;
  const [{ image = '', resources, env = [], volumeMounts = [] }] = pod.containers;
  const { requests = {}, limits = {} } = resources ?? {};
  const [gpuVendor = gpuResources.at(0) ?? options.gpuVendors.at(0)?.resource, gpus = '1'] =
    Object.entries(limits).find(([key, count]) => isGpu(key) && Number(count)) ?? [];
  const mounted = volumeMounts.flatMap(({ name, mountPath: path, subPath, readOnly }) => {
    const claim = pod.volumes?.find(one => one.name === name)?.persistentVolumeClaim?.claimName;
    const volume = volumes.find(one => one.name === claim);
    const how = { path, subPath, readOnly: readOnly ?? false };
    return volume ? { ...forClone(volume, defaultSource(volume)), ...how } : [];
  });
  const workspace = mounted.find(({ path }) => isSamePath(path, HOME));
  return ServerRequest.parse({
    name: freeName(`${metadata!.name!.slice(0, LONGEST_NAME - 4)}-gpu`, servers, LONGEST_NAME),
    cloneOf: metadata!.name,
    type: typeOfServer(metadata!.annotations, image),
    image,
    cpu: requests.cpu ?? limits.cpu ?? options.cpu.default,
    cpuLimit: limits.cpu,
    memory: requests.memory ?? limits.memory ?? options.memory.default,
    memoryLimit: limits.memory,
    gpus,
    gpuVendor,
    workspace,
    dataVolumes: mounted.filter(volume => volume !== workspace),
    configurations: podDefaults
      .filter(one => Object.keys(labelsFor(one)).length && selects(one, metadata!.labels))
      .map(one => one.metadata!.name!),
    sharedMemory: volumeMounts.some(({ mountPath }) => isSamePath(mountPath, SHARED_MEMORY)),
    language: env.find(({ name }) => name === LANGUAGE_VARIABLE)?.value === 'fr' ? 'fr' : 'en'
  });
}

/** Moving a volume stops the original, so that is never chosen for the user. */
function defaultSource({ isShareable, isCopyable }: Volume): ServerVolume['source'] {
  return isShareable ? 'existing' : isCopyable ? 'copy' : 'new';
}

/** What stands in a clone for one of the original's volumes. */
export function forClone(
  volume: Volume,
  source: ServerVolume['source']
): Omit<ServerVolume, 'path' | 'readOnly'> {
  return {
    source,
    from: volume.name,
    name: source === 'existing' || source === 'move' ? volume.name : '',
    size: volume.size,
    accessMode: AccessMode.catch('ReadWriteOnce').parse(volume.accessModes[0]),
    storageClass: volume.storageClass ?? ''
  };
}
