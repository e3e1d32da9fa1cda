import type { V1Pod } from '@kubernetes/client-node';
import type { IManagedKind } from '../managed/kind';
import { slimMetadata } from '../resources/slim';
import { escapePattern } from '../text/pattern';
import { type IService, NOTED, STOP } from './service';

export const SERVICE_LABEL = 'serving.kserve.io/inferenceservice';
export const RUNTIME_CONTAINER = 'kserve-container';
export const INITIALIZER = 'storage-initializer';

export const SERVED_MODEL: IManagedKind = {
  id: 'inferenceservice',
  title: 'InferenceService',
  noun: 'served model',
  controller: 'KServe',
  podLabel: SERVICE_LABEL,
  hasPod: (name, pod) => pod.metadata?.labels?.[SERVICE_LABEL] === name,
  between: name =>
    new RegExp(
      `^(ReplicaSet|Deployment|Revision)/${escapePattern(name)}-predictor(-\\d{5}(-deployment)?)?(-[a-z0-9]{1,10})?$`
    ),
  // Until the model is fetched, only the initializer has anything to say.
  logContainer: pod => (isFetching(pod) ? INITIALIZER : containerOf(pod)),
  slim: ({ metadata, spec, status }: IService) => ({
    metadata: slimMetadata(metadata, [STOP, ...Object.values(NOTED)]),
    spec,
    status
  })
};

function containerOf({ spec }: V1Pod): string | undefined {
  return spec?.containers.find(({ name }) => name === RUNTIME_CONTAINER)?.name;
}

function isFetching({ status }: V1Pod): boolean {
  const initializer = status?.initContainerStatuses?.find(({ name }) => name === INITIALIZER);
  return initializer !== undefined && initializer.state?.terminated?.exitCode !== 0;
}

/** As opposed to a transformer's or an explainer's. */
export function isPredictor({ metadata }: V1Pod): boolean {
  return (metadata?.labels?.component ?? 'predictor') === 'predictor';
}

export function isAnswering({ metadata, status }: V1Pod): boolean {
  const containers = status?.containerStatuses ?? [];
  return !metadata?.deletionTimestamp && containers.length > 0 && containers.every(c => c.ready);
}
