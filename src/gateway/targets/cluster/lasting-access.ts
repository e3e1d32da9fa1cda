import { ourLabels } from '../../../core/kubernetes/names';
import type { IStoreAccess } from '../../../core/kubernetes/step-pod';
import { type KubernetesClient, tolerating } from '../../kubernetes/client';
import { lastingSecret } from '../../stores/runner-settings';
import type { IClusterStore } from './find-store';
import { requireReachableEndpoint } from './preparation';

/** With `create`, keys that no Secret holds yet are put in one that no job owns. */
export async function lastingAccess(
  client: KubernetesClient,
  { store, access, secretSettings: stringData }: IClusterStore,
  create: boolean
): Promise<IStoreAccess> {
  requireReachableEndpoint(access);
  const { name, references } = lastingSecret(store.uri, stringData);
  if (create && Object.keys(references).length) {
    const secret = { metadata: { name, labels: ourLabels('store') }, stringData };
    if (!(await tolerating([409], client.create('secrets', secret)))) {
      await client.patch('secrets', name, { stringData });
    }
  }
  return { ...access, settings: { ...access.settings, ...references } };
}
