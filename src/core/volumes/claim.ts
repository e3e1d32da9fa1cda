import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import type { NewVolume } from '../../contract/volumes';
import { onlySet } from '../fields';
import { isObjectName } from '../kubernetes/names';
import { parseQuantity } from '../kubernetes/quantity';
import { sizeProblem } from '../plan/compute';

export type VolumeProblems = Partial<Record<keyof NewVolume, string>>;

/** What is wrong with each field, so that the form and the gateway refuse alike. */
export function volumeProblems(volume: NewVolume, taken: string[]): VolumeProblems {
  const { name, size, storageClass } = volume;
  const problems = {
    name: !isObjectName(name)
      ? `Name ${name ? `"${name}" is not allowed for a volume` : 'is empty'}; use lower-case letters, digits, hyphens and dots, with a letter or digit first and last.`
      : taken.includes(name) && `There is a volume "${name}" already; choose another name.`,
    size: volumeSizeProblem(size),
    storageClass:
      storageClass &&
      !isObjectName(storageClass) &&
      `Storage class "${storageClass}" is not a name; use lower-case letters, digits, hyphens and dots.`
  };
  return onlySet(problems);
}

function volumeSizeProblem(size: string): string | undefined {
  return size ? sizeProblem('Size', size) : 'Size is empty; write it as 10Gi.';
}

export function growthProblem(size: string, current: string): string | undefined {
  const grows = parseQuantity(size)! > (parseQuantity(current) ?? 0);
  return (
    volumeSizeProblem(size) ??
    (grows
      ? undefined
      : `Size ${size} is not above the volume's ${current}; a volume can only grow.`)
  );
}

export function toClaim(volume: NewVolume, copyOf?: string): V1PersistentVolumeClaim {
  const { name, size, accessMode, storageClass } = volume;
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name },
    spec: {
      accessModes: [accessMode],
      resources: { requests: { storage: size } },
      ...(storageClass && { storageClassName: storageClass }),
      ...(copyOf && { dataSource: { kind: 'PersistentVolumeClaim', name: copyOf } })
    }
  };
}
