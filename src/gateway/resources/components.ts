import type { V1Deployment } from '@kubernetes/client-node';
import { messageOf } from '../../contract/errors';
import type { Component } from '../../contract/resources';
import { textOf } from '../io/http';
import {
  type KubernetesClient,
  KubernetesError,
  type Resource,
  tolerating
} from '../kubernetes/client';
import type { ClusterTarget } from '../targets/cluster/cluster';

type Finding = Omit<Component, 'name'>;

interface IController {
  name: string;
  /** It is installed if the cluster serves one of these. */
  resources: Resource[];
  deployment: RegExp;
  /** An object that the schema takes, so that the controller's own webhook is asked about it. */
  probe?: { apiVersion: string; kind: string; spec: object };
}

const CONTROLLERS: IController[] = [
  { name: 'Notebooks', resources: ['notebooks'], deployment: /notebook-controller/ },
  { name: 'Argo Workflows', resources: ['workflows'], deployment: /workflow-controller/ },
  {
    name: 'Training Operator',
    resources: ['pytorchjobs'],
    deployment: /training-operator/,
    probe: {
      apiVersion: 'kubeflow.org/v1',
      kind: 'PyTorchJob',
      spec: { pytorchReplicaSpecs: { Probe: {} } }
    }
  },
  {
    name: 'Trainer',
    resources: ['trainjobs'],
    deployment: /trainer-controller|jobset-controller/,
    probe: {
      apiVersion: 'trainer.kubeflow.org/v1alpha1',
      kind: 'TrainJob',
      spec: { runtimeRef: { name: 'slipway-probe' } }
    }
  },
  {
    name: 'Katib',
    resources: ['experiments'],
    deployment: /^katib-(controller|db-manager)/,
    probe: { apiVersion: 'kubeflow.org/v1beta1', kind: 'Experiment', spec: {} }
  },
  {
    name: 'KServe',
    resources: ['inferenceservices'],
    deployment: /kserve-controller/,
    probe: {
      apiVersion: 'serving.kserve.io/v1beta1',
      kind: 'InferenceService',
      spec: { predictor: {} }
    }
  },
  { name: 'TensorBoard', resources: ['tensorboards'], deployment: /tensorboard-controller/ },
  {
    name: 'Kueue',
    resources: ['localqueues', 'localqueues.v1beta1'],
    deployment: /kueue-controller/
  }
];
const PLATFORM_NAMESPACES = [
  'kubeflow',
  'kubeflow-system',
  'jobset-system',
  'kueue-system',
  'kserve',
  'redhat-ods-applications',
  'opendatahub'
];
/** Not a policy engine's, which says nothing of the controller. */
const OWN_WEBHOOK = /webhook "[^"]*(kubeflow\.org|kserve)[^"]*"/;

/** The platform's health, from what this account can see. It creates nothing. */
export async function componentsOf(target: ClusterTarget): Promise<Component[]> {
  const { client } = target;
  const api = { name: 'Kubernetes API', ...(await apiServer(client)) };
  if (api.status === 'down') {
    return [api];
  }
  const deployments = platformDeployments(client);
  const named = async (name: string, finding: Promise<Finding>) => ({
    name,
    ...(await finding.catch((error): Finding => ({ status: 'unknown', detail: messageOf(error) })))
  });
  const others = await Promise.all([
    named('Kubeflow Pipelines', pipelines(target)),
    ...CONTROLLERS.map(one => named(one.name, controller(client, one, deployments)))
  ]);
  return [api, ...others];
}

async function apiServer(client: KubernetesClient): Promise<Finding> {
  try {
    const { gitVersion } = await client.json<{ gitVersion: string }>('GET', '/version');
    const fault = await tolerating([403, 404], client.stream('GET', '/readyz').then(textOf)).then(
      () => null,
      messageOf
    );
    return { status: fault ? 'degraded' : 'healthy', detail: fault ?? `Version ${gitVersion}.` };
  } catch (error) {
    return { status: 'down', detail: messageOf(error) };
  }
}

async function pipelines(target: ClusterTarget): Promise<Finding> {
  const { state, version, problem } = await target.pipelines.describe();
  if (problem) {
    // A server that refuses this account's credentials may be well.
    return {
      status: problem.fault === 'unreachable' ? 'down' : 'unknown',
      detail: problem.message
    };
  }
  return state === 'none'
    ? { status: 'absent', detail: 'None was found.' }
    : { status: 'healthy', detail: `Its API answers${version ? `; version ${version}` : ''}.` };
}

async function platformDeployments(client: KubernetesClient): Promise<V1Deployment[]> {
  const lists = PLATFORM_NAMESPACES.map(name =>
    client
      .json<{ items: V1Deployment[] }>('GET', `/apis/apps/v1/namespaces/${name}/deployments`)
      .then(
        ({ items }) => items,
        () => []
      )
  );
  return (await Promise.all(lists)).flat();
}

async function controller(
  client: KubernetesClient,
  { resources, deployment, probe }: IController,
  deployments: Promise<V1Deployment[]>
): Promise<Finding> {
  if (!(await Promise.all(resources.map(one => client.serves(one)))).includes(true)) {
    return { status: 'absent', detail: 'The cluster does not serve its API.' };
  }
  const own = (await deployments).filter(({ metadata }) => deployment.test(metadata!.name!));
  if (own.length) {
    return readiness(own);
  }
  const metadata = { name: 'slipway-probe' };
  const said = await (probe &&
    client.create(resources[0], { ...probe, metadata }, { dryRun: true }).then(
      () => '',
      (error: unknown) => (error instanceof KubernetesError ? error.detail : Promise.reject(error))
    ));
  if (!said || !OWN_WEBHOOK.test(said)) {
    return { status: 'installed', detail: 'Its API is served; its controller cannot be seen.' };
  }
  return said.includes('failed calling webhook')
    ? { status: 'down', detail: 'Its webhook does not answer; tell an admin.' }
    : { status: 'healthy', detail: 'Its webhook answers.' };
}

function readiness(deployments: V1Deployment[]): Finding {
  const counts = deployments.map(({ metadata, spec, status }) => ({
    name: metadata!.name!,
    ready: status?.readyReplicas ?? 0,
    wanted: spec?.replicas ?? 1
  }));
  const detail = counts.map(({ name, ready, wanted }) => `${name}: ${ready} of ${wanted} ready`);
  const status = counts.some(({ ready }) => ready === 0)
    ? 'down'
    : counts.some(({ ready, wanted }) => ready < wanted)
      ? 'degraded'
      : 'healthy';
  return { status, detail: `${detail.join('; ')}.` };
}
