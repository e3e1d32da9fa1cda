import type { V1PodTemplateSpec } from '@kubernetes/client-node';

/** All that one job would put in a namespace. */
export interface IDemand {
  /** As they will be created, with the containers that an operator adds. */
  pods: { template: V1PodTemplateSpec; count: number }[];
  /** Other objects, by plural and group as in `services` or `jobs.batch`. */
  objects: Record<string, number>;
}

export interface ISize {
  nodes: number;
  /** On each node. */
  gpus: number;
}

/** A job at the size that was asked for, and how it would be at another. */
export interface IScalable {
  size: ISize;
  /** A job with parameter servers cannot have fewer than two. */
  fewestNodes: number;
  at(size: ISize): IDemand;
}
