import type { V1LimitRange, V1ResourceQuota } from '@kubernetes/client-node';
import type { Compute } from '../../contract/notebook';
import { ONE } from './amounts';
import { containerDefaults } from './limit-ranges';
import { sizePod } from './pod-cost';
import { hardOf } from './quotas';
import { covers } from './scopes';

const MIB = 2n ** 20n * ONE;
const USUAL = {
  cpu: { request: ONE / 2n, limit: 2n * ONE, unit: 1n, suffix: 'm' },
  memory: { request: 1024n * MIB, limit: 4096n * MIB, unit: MIB, suffix: 'Mi' }
};
/** So that a small quota still has room for the server, and for steps side by side. */
const PARTS_OF_QUOTA = 4n;

type Resource = keyof typeof USUAL;
const RESOURCES = Object.keys(USUAL) as Resource[];

export function unsizedResources(compute: Compute): Resource[] {
  return RESOURCES.filter(
    resource => !compute[resource] && !compute.limits?.some(({ name }) => name === resource)
  );
}

/**
 * Kubernetes refuses a container without a size that a quota counts. Where nobody chose one, this
 * gives a modest request, and a limit only if that is counted too. What is free now plays no part,
 * so that the same notebook gets the same size each time.
 */
export function withDemandedSizes(
  compute: Compute,
  quotas: V1ResourceQuota[],
  limitRanges: V1LimitRange[]
): Compute {
  const defaults = containerDefaults(limitRanges);
  const spec = { containers: [{ name: 'step' }], priorityClassName: compute.priority };
  const hards = quotas.filter(quota => covers(quota, sizePod(spec, defaults))).map(hardOf);
  const sharesOf = (...keys: string[]) =>
    hards.flatMap(hard => keys.flatMap(key => hard[key] ?? [])).map(all => all / PARTS_OF_QUOTA);

  return unsizedResources(compute).reduce((sized, resource) => {
    const { unit, suffix, ...usual } = USUAL[resource];
    const [givenRequest, givenLimit] = [defaults.requests[resource], defaults.limits[resource]];
    const ofRequests = sharesOf(resource, `requests.${resource}`);
    const ofLimits = sharesOf(`limits.${resource}`);
    const lacksLimit = ofLimits.length > 0 && !givenLimit;
    if (!lacksLimit && (!ofRequests.length || givenRequest)) {
      return sized;
    }
    const limit = least(usual.limit, ...ofLimits);
    const request = givenRequest ?? least(usual.request, limit, ...ofRequests);
    const text = (amount: bigint) => `${amount / unit || 1n}${suffix}`;
    const value = lacksLimit ? text(limit > request ? limit : request) : '';
    const limits = [...(sized.limits ?? []), { name: resource, value }];
    return { ...sized, [resource]: text(request), limits };
  }, compute);
}

function least(...amounts: bigint[]): bigint {
  return amounts.reduce((a, b) => (a < b ? a : b));
}
