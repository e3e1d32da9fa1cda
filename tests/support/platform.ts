import { execFileSync } from 'node:child_process';
import type { V1Deployment } from '@kubernetes/client-node';
import { KubernetesClient, type Resource } from '../../src/gateway/kubernetes/client';
import { findContext } from '../../src/gateway/kubernetes/contexts';
import { AMBIENT } from './kfp-runs';

export const ADMIN_KUBECONFIG = process.env.SLIPWAY_TEST_ADMIN_KUBECONFIG;
const context = findContext(AMBIENT);
/** Acts as the account under test. */
export const client = new KubernetesClient(AMBIENT, context, context.namespace);

/** The Deployments are named as in the upstream manifests. */
export const CONTROLLERS = {
  'Kubeflow Pipelines': { resource: 'workflows', deployment: 'ml-pipeline' },
  'Argo Workflows': { resource: 'workflows', deployment: 'workflow-controller' },
  Notebooks: { resource: 'notebooks', deployment: 'notebook-controller-deployment' },
  Katib: { resource: 'experiments', deployment: 'katib-controller' },
  Trainer: { resource: 'trainjobs', deployment: 'kubeflow-trainer-controller-manager' },
  JobSet: { resource: 'trainjobs', deployment: 'jobset-controller-manager' },
  KServe: { resource: 'inferenceservices', deployment: 'kserve-controller-manager' }
} satisfies Record<string, { resource: Resource; deployment: string }>;
export type Controller = keyof typeof CONTROLLERS;

export function asAdmin(...args: string[]): string {
  return execFileSync('kubectl', ['--kubeconfig', ADMIN_KUBECONFIG!, ...args], {
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 1 << 26
  });
}

export function deploymentOf(controller: Controller): V1Deployment | undefined {
  const named = `metadata.name=${CONTROLLERS[controller].deployment}`;
  const found = asAdmin('get', 'deployments', '-A', '--field-selector', named, '-o', 'json');
  return JSON.parse(found).items[0];
}

/** Why its tests cannot run, if so. Only an admin can tell a CRD from a running controller. */
export async function absenceOf(controller: Controller): Promise<string | null> {
  const { resource, deployment } = CONTROLLERS[controller];
  if (!(await client.serves(resource))) {
    return `The cluster does not serve ${resource}.`;
  }
  return ADMIN_KUBECONFIG && !deploymentOf(controller)?.status?.readyReplicas
    ? `No Deployment ${deployment} is ready.`
    : null;
}
