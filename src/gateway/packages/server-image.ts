import { realpathSync } from 'node:fs';
import path from 'node:path';
import type { Inventory } from '../../contract/packages';
import { statOrNull } from '../bundle/disk';
import { isInside } from '../io/paths';
import type { Namespace } from '../targets/cluster/namespace';

/** The image that the kernel's Python came with, and what has been installed on top of it. */
export interface IServerImage {
  image: string;
  changed: Inventory['packages'];
  conda: Inventory['conda'];
}

/** Null off the cluster, and for a kernel in an environment that a pod of that image would not have. */
export async function serverImage(
  namespace: Namespace,
  inventory: Inventory
): Promise<IServerImage | null> {
  const own = await namespace.serverPod();
  const status = own?.pod.status?.containerStatuses?.find(
    ({ name }) => name === own.container.name
  );
  if (!own?.container.image || !inventory.isDefault) {
    return null;
  }
  const startedAt = status?.state?.running?.startedAt ?? own.pod.metadata!.creationTimestamp!;
  const mounts = own.container.volumeMounts?.map(({ mountPath }) => mountPath) ?? [];
  // What is on a volume, as `--user` puts it, outlasts the container and may be older.
  const isNew = ({ record, time }: { record: string; time: number }) =>
    time >= new Date(startedAt).getTime() || mounts.some(mount => isInside(mount, record));
  const marker = statOrNull(path.join(inventory.prefix, 'pyvenv.cfg'));
  const conda = inventory.conda.filter(isNew);
  const isOwnEnvironment =
    isNew({ record: realpathSync(inventory.prefix), time: marker?.mtimeMs ?? 0 }) ||
    conda.some(({ name }) => name === 'python');
  return isOwnEnvironment
    ? null
    : { image: own.container.image, changed: inventory.packages.filter(isNew), conda };
}
