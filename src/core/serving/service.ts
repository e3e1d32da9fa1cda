import type { KubernetesObject, V1Container, V1PodSpec } from '@kubernetes/client-node';

export const STOP = 'serving.kserve.io/stop';

/** The annotations of one that Slipway deployed. */
export const NOTED = {
  artifact: 'slipway/artifact',
  artifactName: 'slipway/artifact-name',
  features: 'slipway/features'
} as const;

/** Labels of its pods: which copy of a model each serves, and under which settings. */
export const POD_LABELS = { copy: 'slipway/copy', revision: 'slipway/revision' } as const;

export interface IModelSpec extends Partial<V1Container> {
  modelFormat?: { name: string };
  runtime?: string;
  protocolVersion?: string;
  storageUri?: string;
}

export interface IPredictor extends Partial<V1PodSpec> {
  model?: IModelSpec;
  minReplicas?: number;
  maxReplicas?: number;
  labels?: Record<string, string>;
}

/** As much of an InferenceService as is read or written here. */
export interface IService extends KubernetesObject {
  spec: { predictor: IPredictor; transformer?: object };
  status?: {
    url?: string;
    address?: { url?: string };
    clusterServingRuntimeName?: string;
    servingRuntimeName?: string;
    conditions?: {
      type: string;
      status: string;
      reason?: string;
      message?: string;
      lastTransitionTime?: string;
    }[];
    modelStatus?: {
      transitionStatus?: string;
      lastFailureInfo?: { reason?: string; message?: string };
    };
  };
}

/** Before `model`, each format had a field of its own. */
const OLDER_FIELDS = [
  'sklearn',
  'xgboost',
  'lightgbm',
  'onnx',
  'pytorch',
  'tensorflow',
  'triton',
  'huggingface',
  'pmml',
  'paddle'
];

/** The predictor's field that describes its container, and what that holds. */
export function serverOf({ spec: { predictor } }: IService): { field: string; server: IModelSpec } {
  const fields = predictor as Record<string, IModelSpec | undefined>;
  const field = ['model', ...OLDER_FIELDS].find(one => fields[one]);
  return field
    ? { field, server: { modelFormat: { name: field }, ...fields[field] } }
    : { field: 'containers', server: predictor.containers?.at(0) ?? {} };
}

export function isStopped({ metadata }: IService): boolean {
  return metadata?.annotations?.[STOP]?.toLowerCase() === 'true';
}

export function artifactOf({ metadata }: IService): { id: string; name: string } | null {
  const { [NOTED.artifact]: id, [NOTED.artifactName]: name } = metadata?.annotations ?? {};
  return id ? { id, name: name ?? id } : null;
}
