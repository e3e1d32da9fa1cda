import type { V1ConfigMap } from '@kubernetes/client-node';
import { SERVER_OPTIONS_CONFIG_MAP, type ServerOptions } from '../../contract/servers';
import { readServerOptions } from '../../core/servers/options';
import { readSettings } from '../host/settings';
import { type KubernetesClient, tolerating } from '../kubernetes/client';
import { textsOf } from '../profiles/team';
import type { ClusterTarget } from '../targets/cluster/cluster';

const DEFAULT_CULL_MINUTES = 1440;

/** The setting, and over it what the namespace's ConfigMap says. */
export async function serverOptions({ host, client }: ClusterTarget): Promise<ServerOptions> {
  const [settings, shared] = await Promise.all([
    readSettings(host),
    tolerating([403], client.get<V1ConfigMap>('configmaps', SERVER_OPTIONS_CONFIG_MAP))
  ]);
  return readServerOptions([
    { source: settings.servers, where: 'The servers setting' },
    ...textsOf(shared).map(([key, source]) => ({
      source,
      where: `The key ${key} of the ConfigMap ${SERVER_OPTIONS_CONFIG_MAP}`
    }))
  ]);
}

/** From the controller's own settings, which a stock account may not read. */
export async function cullMinutes(client: KubernetesClient): Promise<number | undefined> {
  const found = await tolerating(
    [403, 404],
    client.json<{ items: V1ConfigMap[] }>('GET', '/api/v1/namespaces/kubeflow/configmaps', {
      query: { labelSelector: 'app=notebook-controller' }
    })
  );
  const { data } = found?.items.find(one => one.data?.ENABLE_CULLING === 'true') ?? {};
  return data && (Number(data.CULL_IDLE_TIME) || DEFAULT_CULL_MINUTES);
}
