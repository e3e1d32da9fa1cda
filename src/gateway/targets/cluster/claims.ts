import type { V1PersistentVolumeClaim, V1Pod } from '@kubernetes/client-node';
import { SlipwayError } from '../../../contract/errors';
import { claimsOf } from '../../../core/kubernetes/objects';
import type { KubernetesClient } from '../../kubernetes/client';

export async function requireClaim(
  client: KubernetesClient,
  name: string
): Promise<V1PersistentVolumeClaim> {
  const claim = await client.get<V1PersistentVolumeClaim>('persistentvolumeclaims', name);
  if (!claim || claim.metadata?.deletionTimestamp) {
    throw new SlipwayError(
      'invalid',
      `Namespace "${client.namespace}" has no volume claim "${name}"; create it, or choose another.`
    );
  }
  if (claim.status?.phase === 'Lost') {
    throw new SlipwayError(
      'invalid',
      `The volume behind the claim "${name}" is gone; choose another claim, or ask an admin to restore it.`
    );
  }
  return claim;
}

export function hasMode({ spec }: V1PersistentVolumeClaim, mode: string): boolean {
  return spec?.accessModes?.includes(mode) ?? false;
}

export function servesOneNode(claim: V1PersistentVolumeClaim): boolean {
  return (
    !hasMode(claim, 'ReadWriteMany') &&
    (hasMode(claim, 'ReadWriteOnce') || hasMode(claim, 'ReadWriteOncePod'))
  );
}

/** A ReadWriteOnce claim that is in use can be mounted only on the node that has it. */
export async function nodeHolding(
  client: KubernetesClient,
  claims: V1PersistentVolumeClaim[]
): Promise<string | null> {
  const exclusive = claims.filter(servesOneNode);
  if (exclusive.length === 0) {
    return null;
  }
  const fieldSelector = 'status.phase!=Succeeded,status.phase!=Failed,spec.nodeName!=';
  const pods = await client.list<V1Pod>('pods', { fieldSelector });
  const holders = exclusive.flatMap(claim => {
    const name = claim.metadata?.name;
    const pod = pods.find(candidate => claimsOf(candidate.spec).includes(name ?? ''));
    if (pod && hasMode(claim, 'ReadWriteOncePod')) {
      throw new SlipwayError(
        'conflict',
        `The claim "${name}" serves one pod at a time and ${pod.metadata?.name} has it; stop that pod, or use another claim.`
      );
    }
    return pod ? [{ claim: name, node: pod.spec!.nodeName! }] : [];
  });
  const apart = holders.find(holder => holder.node !== holders[0].node);
  if (apart) {
    throw new SlipwayError(
      'conflict',
      `The ReadWriteOnce claims "${holders[0].claim}" and "${apart.claim}" are in use on different nodes; stop the pod that uses one of them.`
    );
  }
  return holders.at(0)?.node ?? null;
}

/** What the access modes mean for a job of this many pods: a refusal, or notes. */
export function judgeClaims(
  claims: V1PersistentVolumeClaim[],
  written: string[],
  pods: number
): string[] {
  return claims.flatMap(claim => {
    const name = claim.metadata!.name!;
    if (pods > 1 && hasMode(claim, 'ReadWriteOncePod')) {
      throw new SlipwayError(
        'invalid',
        `The claim "${name}" serves one pod at a time, and this job has ${pods}; use a ReadWriteMany claim, or one node.`
      );
    }
    if (written.includes(name) && claim.spec?.accessModes?.join() === 'ReadOnlyMany') {
      throw new SlipwayError(
        'invalid',
        `The claim "${name}" can only be read; mount it read-only.`
      );
    }
    return pods > 1 && servesOneNode(claim)
      ? `The claim "${name}" is ReadWriteOnce, so all ${pods} pods must fit on one machine; use a ReadWriteMany claim to spread them.`
      : [];
  });
}
