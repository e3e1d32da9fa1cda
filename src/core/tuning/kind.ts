import type { IManagedKind } from '../managed/kind';
import { slimMetadata } from '../resources/slim';
import type { IWorkload } from '../workloads/workload';

export const EXPERIMENT_LABEL = 'katib.kubeflow.org/experiment';

export const EXPERIMENT: IManagedKind = {
  id: 'experiment',
  title: 'Experiment',
  noun: 'Katib experiment',
  controller: 'Katib',
  podLabel: EXPERIMENT_LABEL,
  hasPod: (name, pod) => pod.metadata?.labels?.[EXPERIMENT_LABEL] === name,
  slim: ({ metadata, spec, status }: IWorkload) => ({
    metadata: slimMetadata(metadata),
    spec,
    status
  })
};
