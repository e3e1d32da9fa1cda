import type { V1Pod, V1ResourceQuota } from '@kubernetes/client-node';
import { hasEnded } from '../kubernetes/objects';
import { type Amounts, entriesOf, isExtended, ONE } from './amounts';
import { type ISizedPod, podCost, sizePod } from './pod-cost';
import { covers, scopesOf } from './scopes';

const COMPUTE = ['cpu', 'memory', 'ephemeral-storage'];
/** These have a key of their own beside `count/…`. */
const NAMED_OBJECTS = [
  'configmaps',
  'persistentvolumeclaims',
  'replicationcontrollers',
  'resourcequotas',
  'secrets',
  'services'
];

/** What a pod adds to a quota, under every key that counts it. */
export function podCharge(pod: ISizedPod): Amounts {
  const { requests, limits } = podCost(pod);
  const charge: Amounts = { pods: ONE, 'count/pods': ONE };
  for (const [resource, amount] of entriesOf(requests)) {
    if (COMPUTE.includes(resource) || resource.startsWith('hugepages-')) {
      charge[resource] = charge[`requests.${resource}`] = amount;
    } else if (isExtended(resource)) {
      charge[`requests.${resource}`] = amount;
    }
  }
  for (const [resource, amount] of entriesOf(limits).filter(([name]) => COMPUTE.includes(name))) {
    charge[`limits.${resource}`] = amount;
  }
  return charge;
}

export function objectsCharge(objects: Record<string, number>): Amounts {
  return Object.fromEntries(
    Object.entries(objects).flatMap(([plural, count]) =>
      [`count/${plural}`, ...NAMED_OBJECTS.filter(name => name === plural)].map(key => [
        key,
        BigInt(count) * ONE
      ])
    )
  );
}

/** A watch replaces a pod that changes, so each object is sized once. */
const costs = new WeakMap<V1Pod, Amounts>();

/** What an existing pod holds of a quota. */
export function heldOf(quota: V1ResourceQuota, pod: V1Pod): Amounts {
  if (scopesOf(quota).length && !covers(quota, sizePod(pod.spec!))) {
    return {};
  }
  if (!costs.has(pod)) {
    costs.set(pod, hasEnded(pod) ? { 'count/pods': ONE } : podCharge(sizePod(pod.spec!)));
  }
  return costs.get(pod)!;
}

/** Whether pods count against this key. `limits.nvidia.com/gpu`, for one, is inert. */
export function countsPods(key: string): boolean {
  const resource = resourceOf(key);
  return (
    resource === 'pods' ||
    COMPUTE.includes(resource) ||
    /^(requests\.)?hugepages-/.test(key) ||
    (key.startsWith('requests.') && isExtended(resource))
  );
}

export function resourceOf(key: string): string {
  return key.replace(/^(requests\.|limits\.|count\/)/, '');
}
