import type { V1Container, V1Pod, V1Volume } from '@kubernetes/client-node';
import type { Compute } from '../../contract/notebook';
import { withoutEndSlash } from '../../core/paths';
import type { IVolume } from '../bundle/detours';

/** Kinds that another pod can mount by the same words, on any node. */
const SHAREABLE = ['nfs', 'csi', 'cephfs', 'glusterfs', 'azureFile', 'configMap', 'image'];

/** Something that is mounted in the server's container, or that the user has the steps mount. */
export interface IDataVolume extends IVolume {
  /** The claim's name, or else the volume's. */
  label: string;
  claim?: string;
  /** What a step's compute needs for it. Null where no step can have it. */
  mount: Partial<Pick<Compute, 'volumes' | 'serverVolumes'>> | null;
}

/** `isNear`: the steps run in the pod's own namespace. An `emptyDir` is as the container's own disk. */
export function volumesOf(pod: V1Pod, container: V1Container, isNear: boolean): IDataVolume[] {
  return (container.volumeMounts ?? []).flatMap((mounted): IDataVolume[] => {
    const { name, ...source } = pod.spec!.volumes!.find(volume => volume.name === mounted.name)!;
    const path = mounted.mountPath.replace(/(?<=.)\/+$/, '');
    if (source.emptyDir) {
      return [];
    }
    if (isSecret(source)) {
      return [{ path, label: name, isSecret: true, mount: null }];
    }
    const claim = source.ephemeral
      ? `${pod.metadata!.name}-${name}`
      : source.persistentVolumeClaim?.claimName;
    const readOnly = Boolean(mounted.readOnly || source.persistentVolumeClaim?.readOnly);
    const how = { name, path, readOnly, ...(mounted.subPath && { subPath: mounted.subPath }) };
    const mount = claim
      ? { volumes: [{ claim, ...how }] }
      : SHAREABLE.some(kind => kind in source)
        ? { serverVolumes: [{ ...how, source }] }
        : null;
    // An expression would be filled in from another pod's variables.
    return [
      { path, label: claim ?? name, claim, mount: isNear && !mounted.subPathExpr ? mount : null }
    ];
  });
}

function isSecret({ secret, projected, downwardAPI, csi }: Omit<V1Volume, 'name'>): boolean {
  return Boolean(secret ?? projected ?? downwardAPI ?? csi?.driver.includes('secrets-store'));
}

/** Those that the user chose. The steps have them already. */
export function chosenVolumes({ volumes, secrets }: Compute): IDataVolume[] {
  return [
    ...volumes.map(({ claim, path }) => ({ path, label: claim, mount: {} })),
    ...secrets.map(({ name, path }) => ({ path, label: name, isSecret: true, mount: {} }))
  ].flatMap(volume =>
    /^\/./.test(volume.path) ? { ...volume, path: withoutEndSlash(volume.path) } : []
  );
}

export function mountPathsOf({ volumes, serverVolumes = [] }: Compute): string[] {
  return [...volumes, ...serverVolumes].flatMap(({ path }) => withoutEndSlash(path) || []);
}

/** What the user mounts at a path stays there. */
export function withMounts(compute: Compute, volumes: IDataVolume[]): Compute {
  const taken = [
    ...mountPathsOf(compute),
    ...compute.secrets.map(({ path }) => withoutEndSlash(path))
  ];
  const mounts = volumes.flatMap(({ path, mount }) =>
    mount && !taken.includes(path) ? mount : []
  );
  const serverVolumes = mounts.flatMap(mount => mount.serverVolumes ?? []);
  return {
    ...compute,
    volumes: [...compute.volumes, ...mounts.flatMap(mount => mount.volumes ?? [])],
    ...(serverVolumes.length && { serverVolumes })
  };
}
