import { lookup } from 'node:dns/promises';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod, V1Service } from '@kubernetes/client-node';
import { IN_CLUSTER } from '../../contract/connection';
import type { Settings } from '../../contract/settings';
import { toSelector } from '../../core/kubernetes/names';
import { KubernetesClient, tolerating } from '../kubernetes/client';
import { mayForward, PortForwardAgent } from '../kubernetes/port-forward';
import type { Namespace } from '../targets/cluster/namespace';
import { type IEndpoint, named, readCa } from './endpoint';
import { ConnectionFault } from './faults';

const KUBEFLOW_NAMESPACE = 'kubeflow';
const SERVICE = 'ml-pipeline';
const PORT = 8888;
const OPENSHIFT_PORT = 8443;
const LOOKUP_MS = 2000;
const SETTINGS = "Slipway's settings";

/** Null if none is named and none is found. */
export async function findEndpoint(
  namespace: Namespace,
  env: NodeJS.ProcessEnv,
  settings: Settings
): Promise<IEndpoint | null> {
  const endpoint = settings.pipelinesEndpoint
    ? named(settings.pipelinesEndpoint, SETTINGS)
    : env.KF_PIPELINES_ENDPOINT?.trim()
      ? named(env.KF_PIPELINES_ENDPOINT.trim(), 'KF_PIPELINES_ENDPOINT')
      : await discover(namespace, env);
  return endpoint && settings.pipelinesCa
    ? { ...endpoint, ca: await readCa(settings.pipelinesCa) }
    : endpoint;
}

async function discover(namespace: Namespace, env: NodeJS.ProcessEnv): Promise<IEndpoint | null> {
  const { client } = namespace;
  // Every install runs on Argo.
  if (!(await namespace.apiGroups()).includes('argoproj.io')) {
    return null;
  }
  return client.context.name === IN_CLUSTER
    ? byService(client)
    : ((await byPortForward(client)) ??
        byPortForward(new KubernetesClient(env, client.context, KUBEFLOW_NAMESPACE)));
}

async function byService(client: KubernetesClient): Promise<IEndpoint | null> {
  const servers = await serversIn(client);
  const own = servers?.at(0)?.metadata?.name;
  if (own && own !== SERVICE) {
    const accountToken = String(client.context.user.tokenFile);
    const serviceCa = path.join(path.dirname(accountToken), 'service-ca.crt');
    const ca = await readFile(serviceCa).catch(() => undefined);
    const address = `https://${own}.${client.namespace}.svc:${OPENSHIFT_PORT}`;
    return { ...named(address, SETTINGS), ca, accountToken };
  }
  // A profile's account may not read Kubeflow's services, but their names resolve.
  const hosts = [client.namespace, KUBEFLOW_NAMESPACE].map(name => `${SERVICE}.${name}.svc`);
  const [isHere, isThere] = await Promise.all([
    servers ? own !== undefined : resolves(hosts[0]),
    !own && resolves(hosts[1])
  ]);
  return isHere || isThere ? named(`http://${hosts[isHere ? 0 : 1]}:${PORT}`, SETTINGS) : null;
}

/** Not the API server's service proxy, which would drop the token. */
async function byPortForward(client: KubernetesClient): Promise<IEndpoint | null> {
  const service = await tolerating([403], client.get<V1Service>('services', SERVICE));
  const selector = service?.spec?.selector;
  if (!selector || !(await mayForward(client))) {
    return null;
  }
  const query = { labelSelector: toSelector(selector), fieldSelector: 'status.phase=Running' };
  const pods = await tolerating([403], client.list<V1Pod>('pods', query));
  if (!pods) {
    return null;
  }
  const address = `${SERVICE}.${client.namespace} (through ${client.server.host})`;
  const pod = pods.find(({ metadata }) => !metadata?.deletionTimestamp)?.metadata?.name;
  if (!pod) {
    throw new ConnectionFault(
      'unreachable',
      `Kubeflow Pipelines in namespace "${client.namespace}" has no running API server; try again later, or tell an admin.`
    );
  }
  // It is looked for anew each minute, so no connection is kept open for it.
  const agent = Object.assign(new PortForwardAgent(client, pod, PORT), { keepAlive: false });
  return {
    url: new URL(`http://localhost:${PORT}`),
    address,
    key: `${client.server.href} ${client.namespace}`,
    source: SETTINGS,
    home: client.namespace,
    isService: false,
    agent
  };
}

/** False too where the account may see neither services nor pods there, as it could run nothing. */
export async function isInstalledIn(client: KubernetesClient): Promise<boolean> {
  const pods = async (labelSelector: string) =>
    (await tolerating([403], client.names('pods', { labelSelector, limit: '1' })))?.length;
  const servers = await serversIn(client);
  return servers
    ? servers.length > 0
    : Boolean((await pods(`app=${SERVICE}`)) || (await pods('component=data-science-pipelines')));
}

/** The services of the API servers installed in the client's namespace. Null if it may not list them. */
async function serversIn(client: KubernetesClient): Promise<V1Service[] | null> {
  const services = await tolerating([403], client.list<V1Service>('services'));
  return (
    services?.filter(
      ({ metadata, spec }) =>
        metadata?.name === SERVICE ||
        // OpenShift AI's has an authenticating proxy beside the plain port.
        (metadata?.name?.startsWith('ds-pipeline-') &&
          [PORT, OPENSHIFT_PORT].every(wanted => spec?.ports?.some(({ port }) => port === wanted)))
    ) ?? null
  );
}

function resolves(host: string): Promise<boolean> {
  return Promise.race([
    lookup(host).then(
      () => true,
      () => false
    ),
    sleep(LOOKUP_MS, false, { ref: false })
  ]);
}
