import type { V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import type { IScalable, ISize } from '../../src/core/room/demand';

interface IDetails {
  labels?: Record<string, string>;
  resources?: V1ResourceRequirements;
  gpuResource?: string;
  objects?: Record<string, number>;
}

/** A job of equal pods. */
export function jobOf(
  size: ISize,
  spec: Partial<V1PodSpec> = {},
  { labels, resources, gpuResource = 'nvidia.com/gpu', objects = {} }: IDetails = {}
): IScalable {
  const at = ({ nodes, gpus }: ISize) => {
    const limits = { ...resources?.limits, ...(gpus > 0 && { [gpuResource]: String(gpus) }) };
    const main = {
      name: 'main',
      image: 'testbed.invalid/python:1',
      resources: { ...resources, limits }
    };
    const template = { metadata: { labels }, spec: { containers: [main], ...spec } };
    return { pods: [{ template, count: nodes }], objects };
  };
  return { size, fewestNodes: 1, at };
}
