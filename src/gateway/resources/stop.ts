import { SlipwayError } from '../../contract/errors';
import type { Input } from '../../contract/operations';
import { isObjectName } from '../../core/kubernetes/names';
import { STOPPED } from '../../core/resources/slim';
import { type KubernetesClient, tolerating } from '../kubernetes/client';

/** Free what an owner of pods holds, in the way that loses least. */
export async function stopOwner(
  client: KubernetesClient,
  { kind, name }: Input<'stopOwner'>
): Promise<void> {
  if (!isObjectName(name)) {
    throw new SlipwayError(
      'invalid',
      `"${name}" is not the name of a ${kind}; check its spelling.`
    );
  }
  if (kind === 'pod') {
    return client.delete('pods', name);
  }
  const change =
    kind === 'notebook'
      ? { metadata: { annotations: { [STOPPED]: new Date().toISOString().replace(/\.\d+/, '') } } }
      : { spec: { replicas: 0 } };
  if ((await tolerating([404], client.patch(`${kind}s`, name, change))) === null) {
    throw new SlipwayError(
      'not-found',
      `Namespace "${client.namespace}" has no ${kind} "${name}"; it may have been deleted.`
    );
  }
}
