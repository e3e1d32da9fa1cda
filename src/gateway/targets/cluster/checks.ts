import type { Check } from '../../../contract/connection';
import { SlipwayError } from '../../../contract/errors';
import { checked, checkStore } from '../../doctor/checks';
import { type KubernetesClient, tolerating } from '../../kubernetes/client';
import type { IStore } from '../../stores/store';
import type { Namespace } from './namespace';

export type Rights = [group: string, resource: string, verbs: string[]][];

/** docs/admin.md has the same list as a Role. */
const RIGHTS: Rights = [
  ['batch', 'jobs', ['create', 'get', 'list', 'watch', 'patch', 'delete']],
  ['', 'pods', ['create', 'get', 'list', 'watch', 'delete']],
  ['', 'pods/log', ['get']],
  ['', 'events', ['list']],
  ['', 'configmaps', ['create', 'get', 'delete']],
  ['', 'services', ['create']],
  ['', 'secrets', ['create', 'get', 'patch', 'delete']],
  ['', 'persistentvolumeclaims', ['get']]
];

const KUBEFLOW_APIS: [kind: string, groupVersion: string, component: string][] = [
  ['Notebook', 'kubeflow.org/v1', 'Notebooks'],
  ['PyTorchJob', 'kubeflow.org/v1', 'Training Operator'],
  ['TFJob', 'kubeflow.org/v1', 'Training Operator'],
  ['TrainJob', 'trainer.kubeflow.org/v1alpha1', 'Trainer'],
  ['Workflow', 'argoproj.io/v1alpha1', 'Pipelines'],
  ['Experiment', 'kubeflow.org/v1beta1', 'Katib'],
  ['InferenceService', 'serving.kserve.io/v1beta1', 'KServe'],
  ['Tensorboard', 'tensorboard.kubeflow.org/v1alpha1', 'TensorBoard controller'],
  ['PodDefault', 'kubeflow.org/v1alpha1', 'admission webhook']
];

export async function clusterChecks(
  namespace: Namespace,
  openStore: () => Promise<IStore>
): Promise<Check[]> {
  const { client } = namespace;
  const credentials = await checkCredentials(client);
  if (credentials.status !== 'ok') {
    return [credentials];
  }
  const others = [
    checkRights(client, RIGHTS),
    checkImage(namespace),
    checkStore('Cluster store', openStore),
    checkApis(client)
  ];
  return [credentials, ...(await Promise.all(others))];
}

export function checkCredentials(client: KubernetesClient): Promise<Check> {
  return checked('Credentials', () => whoIs(client));
}

export async function whoIs(client: KubernetesClient): Promise<string> {
  const { gitVersion } = await client.json<{ gitVersion: string }>('GET', '/version');
  await client.json('GET', '/apis');
  const review = await tolerating(
    [403, 404],
    client.json<{ status: { userInfo: { username: string } } }>(
      'POST',
      '/apis/authentication.k8s.io/v1/selfsubjectreviews',
      { body: { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' } }
    )
  );
  const user = review?.status.userInfo.username ?? `context "${client.context.name}"`;
  return `${user} at ${client.server.origin}, Kubernetes ${gitVersion}`;
}

export function checkRights(
  client: KubernetesClient,
  rights: Rights,
  fix = 'choose your own namespace, or ask an admin to bind the role kubeflow-edit or edit there'
): Promise<Check> {
  const { namespace } = client;
  return checked('Rights', async () => {
    const answers = rights.map(async ([group, name, verbs]) => {
      const [resource, subresource] = name.split('/');
      const allowed = await Promise.all(
        verbs.map(verb => client.allows({ verb, group, resource, subresource }))
      );
      const denied = verbs.filter((_, index) => !allowed[index]);
      return denied.length ? [`${name} (${denied.join(', ')})`] : [];
    });
    const missing = (await Promise.all(answers)).flat();
    if (missing.length) {
      throw new SlipwayError(
        'forbidden',
        `In namespace "${namespace}" this account lacks rights on ${missing.join(', ')}; ${fix}.`
      );
    }
    return `all that a run needs in namespace "${namespace}"`;
  });
}

async function checkImage(namespace: Namespace): Promise<Check> {
  const check = await checked('Default image', async () => (await namespace.defaultImage()) ?? '');
  return check.detail
    ? check
    : {
        ...check,
        status: 'warning',
        detail: 'There is none, because this server does not run in the namespace.',
        fix: "Set one in Slipway's settings, or name an image for each run."
      };
}

async function checkApis(client: KubernetesClient): Promise<Check> {
  let absent: typeof KUBEFLOW_APIS = [];
  const check = await checked('Kubeflow APIs', async () => {
    const lists = [...new Set(KUBEFLOW_APIS.map(([, version]) => version))].map(async version => {
      const list = await tolerating(
        [404],
        client.json<{ resources: { kind: string }[] }>('GET', `/apis/${version}`)
      );
      return list?.resources.map(resource => `${version} ${resource.kind}`) ?? [];
    });
    const served = (await Promise.all(lists)).flat();
    absent = KUBEFLOW_APIS.filter(([kind, version]) => !served.includes(`${version} ${kind}`));
    const kinds = (apis: typeof absent) => apis.map(([kind]) => kind).join(', ') || 'none';
    return `served: ${kinds(KUBEFLOW_APIS.filter(api => !absent.includes(api)))}. Absent: ${kinds(absent)}.`;
  });
  const components = [...new Set(absent.map(([, , component]) => component))].join(', ');
  return absent.length
    ? {
        ...check,
        fix: `Running a notebook needs none of them. An admin adds them by installing: ${components}.`
      }
    : check;
}
