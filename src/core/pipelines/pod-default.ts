/** How a notebook server gets the token that Kubeflow Pipelines accepts. */

import { type IPodDefault, labelsFor } from '../workloads/pod-defaults';

export const TOKEN_AUDIENCE = 'pipelines.kubeflow.org';
const TOKEN_FOLDER = '/var/run/secrets/kubeflow/pipelines';
export const TOKEN_PATH = `${TOKEN_FOLDER}/token`;
/** The name and label that Kubeflow's own documentation uses. */
const NAME = 'access-ml-pipeline';
const VOLUME = 'volume-kf-pipeline-token';

export interface ITokenPodDefault extends IPodDefault {
  metadata: { name: string; namespace?: string };
}

/** `taken` are the names of the namespace's other PodDefaults. */
export function tokenPodDefault(namespace: string, taken: string[] = []): ITokenPodDefault {
  const name = taken.includes(NAME) ? `slipway-${NAME}` : NAME;
  const serviceAccountToken = { audience: TOKEN_AUDIENCE, path: 'token', expirationSeconds: 7200 };
  return {
    apiVersion: 'kubeflow.org/v1alpha1',
    kind: 'PodDefault',
    metadata: { name, namespace },
    spec: {
      desc: 'Allow access to Kubeflow Pipelines',
      selector: { matchLabels: { [name]: 'true' } },
      env: [{ name: 'KF_PIPELINES_SA_TOKEN_PATH', value: TOKEN_PATH }],
      volumes: [{ name: VOLUME, projected: { sources: [{ serviceAccountToken }] } }],
      volumeMounts: [{ name: VOLUME, mountPath: TOKEN_FOLDER, readOnly: true }]
    }
  };
}

export function givesToken({ spec }: IPodDefault): boolean {
  return (spec?.volumes ?? [])
    .flatMap(volume => volume.projected?.sources ?? [])
    .some(source => source.serviceAccountToken?.audience === TOKEN_AUDIENCE);
}

/** A running pod cannot be given a volume, so the server must start anew with the right label. */
export function howToSelect({ metadata, spec }: ITokenPodDefault, notebook: string | null): string {
  const labels = labelsFor({ spec });
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  const create = `tick "${spec?.desc ?? metadata.name}" under Configurations when you create a notebook server`;
  return notebook && pairs.length
    ? `Save your work, run "kubectl label notebook ${notebook} ${pairs.join(' ')} -n ${metadata.namespace}", and stop and start this server in Kubeflow; or ${create}.`
    : `To get the token, ${create}.`;
}
