import { Compute } from '../../contract/notebook';
import type { Profile } from '../../contract/profiles';
import type { ServerOptions, ServerRequest, ServerVolume } from '../../contract/servers';
import { computeOf } from '../profiles/profile';

export const HOME = '/home/jovyan';
/** As in Kubeflow's own form. A StatefulSet's pods cannot be made with much more. */
export const LONGEST_NAME = 50;

/** The workspace volume and then the data volumes, each with its name and its path. */
export function volumesOf({ name, workspace, dataVolumes }: ServerRequest): ServerVolume[] {
  const filled = (volume: ServerVolume, suffix: string, path: string) => ({
    ...volume,
    name: volume.name || (isCreated(volume) ? `${name}-${suffix}` : ''),
    path: (volume.path || path).replace(/(?<=.)\/+$/, '')
  });
  return [
    ...(workspace ? [filled(workspace, 'workspace', HOME)] : []),
    ...dataVolumes.map((volume, at) => filled(volume, `vol-${at + 1}`, `${HOME}/vol-${at + 1}`))
  ];
}

export function isCreated({ source }: ServerVolume): boolean {
  return source === 'new' || source === 'copy';
}

/** The server's size and place, in the terms of a job's. */
export function computeOfServer(
  request: ServerRequest,
  options: ServerOptions,
  profile?: Profile
): Compute {
  const { image, cpu, cpuLimit, memory, memoryLimit, gpus, gpuVendor } = request;
  const limits = [
    { name: 'cpu', value: cpuLimit },
    { name: 'memory', value: memoryLimit }
  ];
  const sized = profile ? computeOf(profile) : Compute.parse({ cpu, memory, limits });
  const { affinity } =
    options.affinityGroups.find(({ name }) => name === request.affinityGroup) ?? {};
  const { tolerations = [] } =
    options.tolerationGroups.find(({ name }) => name === request.tolerationGroup) ?? {};
  return {
    ...sized,
    image,
    ...(gpus && { gpus, gpuResource: gpuVendor }),
    ...(affinity && { affinity: { ...sized.affinity, ...affinity } }),
    tolerations: [...(sized.tolerations ?? []), ...tolerations]
  };
}
