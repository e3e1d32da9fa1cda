import type { V1LimitRange, V1ResourceQuota } from '@kubernetes/client-node';
import type { Compute } from '../../../contract/notebook';
import { unsizedResources, withDemandedSizes } from '../../../core/room/demanded-sizes';
import { orNull } from '../../io/faults';
import { memoizeFor } from '../../io/memo';
import { type KubernetesClient, tolerating } from '../../kubernetes/client';

/** Long enough for the steps of one run to share a reading. */
const FRESH_MS = 1000;

/** Gives a step the CPU and memory without which the namespace's quota would refuse it. */
export function sizerFor(client: KubernetesClient): (compute: Compute) => Promise<Compute> {
  const rules = memoizeFor(FRESH_MS, async () => {
    const quotas = await client.list<V1ResourceQuota>('resourcequotas');
    const limitRanges =
      quotas.length > 0 && (await tolerating([403], client.list<V1LimitRange>('limitranges')));
    // With LimitRanges that cannot be read, their defaults are the better guess.
    return limitRanges ? { quotas, limitRanges } : null;
  });
  return async compute => {
    // The checks that follow meet the same fault, and explain it.
    const found = unsizedResources(compute).length > 0 && (await rules().catch(orNull));
    return found ? withDemandedSizes(compute, found.quotas, found.limitRanges) : compute;
  };
}
