import type { KubernetesObject, V1EnvVar, V1PodTemplateSpec } from '@kubernetes/client-node';
import { LABELS } from '../kubernetes/names';
import { literally } from '../kubernetes/pod';
import type { IStoreAccess } from '../kubernetes/step-pod';
import type { IPodDefault } from '../workloads/pod-defaults';
import { RUN_ANNOTATION, type Tensorboard } from './kind';

/** The controller copies labels to the pod, where this one calls for the PodDefault. */
const BOARD_LABEL = 'slipway/tensorboard';
const CA_FOLDER = '/etc/slipway-s3';
/** Every pod that has got the PodDefault has this variable. */
export const REGION_VARIABLE = 'AWS_REGION';

/** TensorFlow's S3 client reads some of these, and boto3 the others. */
const VARIABLES: Record<string, string[] | undefined> = {
  ENDPOINT: ['S3_ENDPOINT', 'AWS_ENDPOINT_URL'],
  REGION: [REGION_VARIABLE, 'AWS_DEFAULT_REGION'],
  ACCESS_KEY: ['AWS_ACCESS_KEY_ID'],
  SECRET_KEY: ['AWS_SECRET_ACCESS_KEY'],
  SESSION_TOKEN: ['AWS_SESSION_TOKEN']
};

export function toTensorboard(name: string, logspath: string, run?: string): Tensorboard {
  return {
    apiVersion: 'tensorboard.kubeflow.org/v1alpha1',
    kind: 'Tensorboard',
    metadata: {
      name,
      labels: { [LABELS.managedBy]: 'slipway', [BOARD_LABEL]: name },
      ...(run && { annotations: { [RUN_ANNOTATION]: run } })
    },
    // An address goes into the container's arguments, and a volume's folder into its mount.
    spec: { logspath: logspath.startsWith('s3://') ? literally(logspath) : logspath }
  };
}

/** The controller gives a pod no keys for S3. `settings` are named as the runner's. */
export function toPodDefault(
  name: string,
  settings: IStoreAccess['settings']
): IPodDefault & KubernetesObject {
  const { ENDPOINT: endpoint, CA: ca } = settings;
  const env = Object.entries(settings).flatMap(([setting, value]) =>
    (VARIABLES[setting] ?? []).map((variable): V1EnvVar =>
      typeof value === 'string'
        ? { name: variable, value: literally(value) }
        : { name: variable, valueFrom: { secretKeyRef: value } }
    )
  );
  const isPlain = typeof endpoint === 'string' && endpoint.startsWith('http://');
  const trust = typeof ca === 'object' && ca;
  return {
    apiVersion: 'kubeflow.org/v1alpha1',
    kind: 'PodDefault',
    metadata: { name: `${name}-tensorboard-s3`, labels: { [LABELS.managedBy]: 'slipway' } },
    spec: {
      desc: `S3 access of the TensorBoard ${name}`,
      selector: { matchLabels: { [BOARD_LABEL]: name } },
      env: [
        ...env,
        ...(isPlain ? [{ name: 'S3_USE_HTTPS', value: '0' }] : []),
        ...(settings.ACCESS_KEY ? [{ name: 'AWS_EC2_METADATA_DISABLED', value: 'true' }] : []),
        ...(trust ? ['S3_CA_FILE', 'AWS_CA_BUNDLE'] : []).map(variable => ({
          name: variable,
          value: `${CA_FOLDER}/${(ca as { key: string }).key}`
        }))
      ],
      ...(trust && {
        volumes: [
          {
            name: 'slipway-s3',
            secret: { secretName: trust.name, items: [{ key: trust.key, path: trust.key }] }
          }
        ],
        volumeMounts: [{ name: 'slipway-s3', mountPath: CA_FOLDER, readOnly: true }]
      })
    }
  };
}

/** The controller's pod, as far as a check of room needs it: it has no size. */
export const BOARD_POD: V1PodTemplateSpec = {
  spec: { containers: [{ name: 'tensorboard', image: 'tensorboard' }] }
};
