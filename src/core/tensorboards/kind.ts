import type { IManagedKind } from '../managed/kind';
import { slimMetadata } from '../resources/slim';
import { escapePattern } from '../text/pattern';
import type { IWorkload } from '../workloads/workload';

export type Tensorboard = IWorkload<{ logspath?: string }, { readyReplicas?: number }>;

/** Of the run whose event files it shows. */
export const RUN_ANNOTATION = 'slipway/run';

export const TENSORBOARD: IManagedKind = {
  id: 'tensorboard',
  title: 'Tensorboard',
  noun: 'TensorBoard',
  controller: 'the TensorBoard controller',
  podLabel: 'app',
  hasPod: (name, { metadata, spec }) =>
    metadata?.labels?.app === name && spec?.containers[0]?.name === 'tensorboard',
  between(name) {
    const own = escapePattern(name);
    return new RegExp(`^(Deployment/${own}|ReplicaSet/${own}-[a-z0-9]+)$`);
  },
  slim: ({ metadata, spec, status }: Tensorboard) => ({
    metadata: slimMetadata(metadata, [RUN_ANNOTATION]),
    spec,
    status: { readyReplicas: status?.readyReplicas }
  })
};
