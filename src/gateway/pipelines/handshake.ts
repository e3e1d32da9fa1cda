import type { KubernetesClient } from '../kubernetes/client';
import { API, type IServer, PipelinesClient } from './client';
import { isInstalledIn } from './discovery';
import { ConnectionFault, PipelinesError } from './faults';
import type { Transport } from './transport';

const OLDEST = [2, 5];

/** The API server's own fields, and those of the UI server, which answers in its place behind a gateway. */
interface IHealth {
  tag_name?: string;
  multi_user?: boolean;
  apiServerReady?: boolean;
  apiServerTagName?: string;
  apiServerMultiUser?: boolean;
}

export async function askServer(transport: Transport): Promise<IServer> {
  const health = await transport
    .json<IHealth>('GET', `${API}/healthz`)
    .catch(async (error: unknown) => {
      const isAbsent = error instanceof ConnectionFault && error.fault === 'settings';
      const old =
        isAbsent &&
        (await transport.json<IHealth>('GET', '/apis/v1beta1/healthz').catch(() => null));
      throw old && isHealth(old) ? tooOld(transport, toServer(old).tag ?? '1') : error;
    });
  const { address, source } = transport.endpoint;
  if (!isHealth(health)) {
    throw new ConnectionFault(
      'settings',
      `What answers at ${address} is not Kubeflow Pipelines; correct the address in ${source}, which on Kubeflow ends in /pipeline.`
    );
  }
  if (health.apiServerReady === false) {
    throw new ConnectionFault(
      'unreachable',
      `The API server behind ${address} is not running; try again later, or tell an admin.`
    );
  }
  return toServer(health);
}

/** A client that has been seen to work in the namespace. */
export async function admit(
  transport: Transport,
  server: IServer,
  kubernetes: KubernetesClient
): Promise<PipelinesClient> {
  const { namespace } = kubernetes;
  const client = new PipelinesClient(transport, server, namespace);
  const [major, minor] = client.version ?? OLDEST;
  if (major < OLDEST[0] || (major === OLDEST[0] && minor < OLDEST[1])) {
    throw tooOld(transport, server.tag!);
  }
  // The health route asks for no credential.
  await client.experiments({ limit: 1 }).catch((error: unknown) => {
    if (error instanceof PipelinesError && error.status === 403) {
      const [, user = 'this account'] = /User '(.*?)'/.exec(error.detail) ?? [];
      const [, own] = /^system:serviceaccount:([^:]+)/.exec(user) ?? [];
      const fix = own && own !== namespace ? `connect to namespace "${own}"` : 'choose your own';
      throw new ConnectionFault(
        'wrong-namespace',
        `Kubeflow Pipelines does not let ${user} into namespace "${namespace}"; ${fix}, or ask its owner to add you as a contributor.`
      );
    }
    throw error;
  });
  if (!server.multiUser) {
    await checkHome(transport, kubernetes);
  }
  return client;
}

/** A standalone install runs everything in its own namespace, away from our Secrets and ConfigMaps. */
async function checkHome({ endpoint }: Transport, kubernetes: KubernetesClient): Promise<void> {
  const { namespace } = kubernetes;
  const { home, address } = endpoint;
  if (home ? home !== namespace : !(await isInstalledIn(kubernetes))) {
    const its = home ? `namespace "${home}"` : 'the namespace that it is installed in';
    throw new ConnectionFault(
      'wrong-namespace',
      `Kubeflow Pipelines at ${address} is a standalone install, which runs everything in ${its} and not in "${namespace}"; connect Slipway to that namespace.`
    );
  }
}

function isHealth(health: IHealth): boolean {
  return ['tag_name', 'multi_user', 'apiServerReady'].some(field => field in health);
}

function toServer(health: IHealth): IServer {
  const tag = health.tag_name ?? health.apiServerTagName ?? '';
  return {
    tag: /^v?\d+\.\d+/.test(tag) ? tag : null,
    multiUser: Boolean(health.multi_user ?? health.apiServerMultiUser)
  };
}

function tooOld({ endpoint }: Transport, tag: string): ConnectionFault {
  return new ConnectionFault(
    'too-old',
    `Kubeflow Pipelines at ${endpoint.address} is version ${tag}, and Slipway needs ${OLDEST.join('.')} or later; ask an admin to upgrade it, or run the steps as jobs.`
  );
}
