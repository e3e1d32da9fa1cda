import type { IDemand } from './demand';
import { admitted, type IPlace } from './room';
import { covers, hasUnknownScope } from './scopes';

/** What cannot be judged even with all that was read, as phrases for `Room.unchecked`. */
export function doubtsAbout(demand: IDemand, place: IPlace): string[] {
  const pods = admitted(demand, place).map(({ pod }) => pod);
  const reversed = admitted(demand, { ...place, limitRanges: place.limitRanges.toReversed() });
  const sizes = (some: typeof pods) =>
    some.flatMap(({ containers }) => containers.flatMap(it => [it.requests, it.limits]));
  const otherwise = sizes(reversed.map(({ pod }) => pod));
  const dependsOnOrder = sizes(pods).some((amounts, index) =>
    Object.keys(amounts).some(resource => amounts[resource] !== otherwise[index][resource])
  );
  const hidesOverhead = pods.some(({ spec }) => spec.runtimeClassName && !spec.overhead);
  return [
    ...place.quotas.flatMap(quota => {
      const name = `quota "${quota.metadata?.name}"`;
      if (hasUnknownScope(quota)) {
        return `${name}, whose scope Slipway does not know`;
      }
      const isNew = quota.spec?.hard && !quota.status?.hard && pods.some(pod => covers(quota, pod));
      return isNew ? `what is used of ${name}, which is not counted yet` : [];
    }),
    ...(dependsOnOrder ? ['which default sizes apply, as the LimitRanges disagree'] : []),
    ...(hidesOverhead ? ['what the runtime class adds to each pod'] : [])
  ];
}
