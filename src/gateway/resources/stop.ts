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
  // Katib cannot pause an experiment, and would replace a deleted trial.
  if (kind === 'pod' || kind === 'experiment') {
    return client.delete(`${kind}s`, name);
  }
  const annotated = (key: string, value: string) => ({
    metadata: { annotations: { [key]: value } }
  });
  const change =
    kind === 'notebook'
      ? annotated(STOPPED, new Date().toISOString().replace(/\.\d+/, ''))
      : kind === 'inferenceservice'
        ? annotated('serving.kserve.io/stop', 'true')
        : { spec: { replicas: 0 } };
  if ((await tolerating([404], client.patch(`${kind}s`, name, change))) === null) {
    throw new SlipwayError(
      'not-found',
      `Namespace "${client.namespace}" has no ${kind} "${name}"; it may have been deleted.`
    );
  }
}
