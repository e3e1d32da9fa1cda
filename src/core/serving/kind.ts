import type { IManagedKind } from '../managed/kind';
import { slimMetadata } from '../resources/slim';
import type { IWorkload } from '../workloads/workload';

export const SERVICE_LABEL = 'serving.kserve.io/inferenceservice';

export const SERVED_MODEL: IManagedKind = {
  id: 'inferenceservice',
  title: 'InferenceService',
  noun: 'served model',
  controller: 'KServe',
  podLabel: SERVICE_LABEL,
  hasPod: (name, pod) => pod.metadata?.labels?.[SERVICE_LABEL] === name,
  slim: ({ metadata, spec, status }: IWorkload) => ({
    metadata: slimMetadata(metadata),
    spec,
    status
  })
};
