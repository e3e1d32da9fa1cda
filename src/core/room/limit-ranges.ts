import type { V1LimitRange, V1LimitRangeItem } from '@kubernetes/client-node';
import { type Amounts, entriesOf, isExtended, ONE, peak, toAmounts } from './amounts';
import { type IObstacle, never } from './obstacle';
import { type ISizedContainer, type ISizedPod, type ISizes, podSizes } from './pod-cost';
import { addedContainer, capitalized, resourceNoun, scaleFor } from './wording';

const FIX_ADDED = 'Choose another kind of job, or ask an admin to change the LimitRange.';

/** A broken rule: what was asked, what is allowed, and the user's fix. */
type Breach = [asked: string, allowed: string, fix: string];

/** What a container gets for the sizes that it leaves out. */
export function containerDefaults(ranges: V1LimitRange[]): ISizes {
  const all = ranges.map(defaultsOf).reverse();
  return {
    requests: Object.assign({}, ...all.map(({ requests }) => requests)),
    limits: Object.assign({}, ...all.map(({ limits }) => limits))
  };
}

export function limitRangeObstacles(pod: ISizedPod, ranges: V1LimitRange[]): IObstacle[] {
  const ruled = ranges.flatMap(range =>
    (range.spec?.limits ?? []).flatMap(item =>
      subjectsOf(pod, item).flatMap(({ sizes, added }) =>
        breaches(sizes, item).map(([asked, allowed, fix]) =>
          never(
            () =>
              `${subject(added, item.type)} ${asked}; LimitRange "${range.metadata?.name}" ${allowed}. ${added ? FIX_ADDED : fix}`
          )
        )
      )
    )
  );
  return [
    ...ruled,
    ...pod.containers.flatMap(container => mismatches(container, ranges)),
    ...outgrown(pod)
  ];
}

function defaultsOf(range: V1LimitRange): ISizes {
  const items = (range.spec?.limits ?? []).filter(({ type }) => type === 'Container');
  // The library's type calls the field `_default`, but objects pass as plain JSON.
  const field = (name: 'default' | 'defaultRequest'): Amounts =>
    toAmounts(Object.assign({}, ...items.map(item => Reflect.get(item, name))));
  return { requests: field('defaultRequest'), limits: field('default') };
}

function subjectsOf(pod: ISizedPod, { type }: V1LimitRangeItem) {
  if (type === 'Container') {
    return pod.containers.map(sizes => ({ sizes, added: sizes.isAdded ? sizes.name : null }));
  }
  return type === 'Pod' ? [{ sizes: podSizes(pod), added: null }] : [];
}

function subject(added: string | null, type: string): string {
  return added ? capitalized(addedContainer(added)) : `Each ${type.toLowerCase()}`;
}

function breaches(sizes: ISizes, item: V1LimitRangeItem): Breach[] {
  const each = (rules: Record<string, string> | undefined, check: typeof aboveMax) =>
    entriesOf(toAmounts(rules)).flatMap(([resource, bound]) => {
      const breach = check(resource, bound, sizes.requests[resource], sizes.limits[resource]);
      return breach ? [breach] : [];
    });
  return [
    ...each(item.max, aboveMax),
    ...each(item.min, belowMin),
    ...each(item.maxLimitRequestRatio, aboveRatio)
  ];
}

function aboveMax(resource: string, max: bigint, request?: bigint, limit?: bigint): Breach | null {
  if (limit === undefined) {
    return missing(resource, 'limit', `of at most ${scaleFor(resource, max).bare(max)}`);
  }
  const amount = [request ?? 0n, limit].find(it => it > max);
  if (amount === undefined) {
    return null;
  }
  const { full, bare } = scaleFor(resource, amount, max);
  return [
    `${amount === request ? 'needs' : 'has a limit of'} ${full(amount)}`,
    `allows at most ${bare(max)}`,
    'Ask for less, or ask an admin to raise it.'
  ];
}

function belowMin(resource: string, min: bigint, request?: bigint, limit?: bigint): Breach | null {
  if (request === undefined) {
    return missing(resource, 'request', `of at least ${scaleFor(resource, min).bare(min)}`);
  }
  const amount = [request, limit ?? min].find(it => it < min);
  if (amount === undefined) {
    return null;
  }
  const { full, bare } = scaleFor(resource, amount, min);
  return [
    `${amount === request ? 'asks for' : 'has a limit of'} ${full(amount)}`,
    `demands at least ${bare(min)}`,
    'Ask for more, or choose a larger profile.'
  ];
}

function aboveRatio(
  resource: string,
  most: bigint,
  request?: bigint,
  limit?: bigint
): Breach | null {
  if (!request || !limit) {
    return missing(resource, request ? 'limit' : 'request', 'above zero');
  }
  // In floating point, as Kubernetes does it, because that decides at the boundary.
  if ((Number(limit) / Number(request)) * 1000 <= Number(most)) {
    return null;
  }
  const { full, bare } = scaleFor(resource, request, limit);
  return [
    `asks for ${full(request)} with a limit of ${bare(limit)}`,
    `allows a limit of at most ${Number(most) / Number(ONE)} times the request`,
    'Raise the request or lower the limit.'
  ];
}

function missing(resource: string, side: 'request' | 'limit', bound: string): Breach {
  return [
    `has no ${resourceNoun(resource)} ${side}`,
    `demands one ${bound}`,
    'Set it, or choose a profile that does.'
  ];
}

/** A request and a limit that Kubernetes does not take together, as a default can make them. */
function mismatches(container: ISizedContainer, ranges: V1LimitRange[]): IObstacle[] {
  return entriesOf(container.requests).flatMap(([resource, request]) => {
    const limit = container.limits[resource];
    const mustEqual = isExtended(resource) || resource.startsWith('hugepages-');
    if (mustEqual ? request === limit : limit === undefined || request <= limit) {
      return [];
    }
    return never(() => {
      const { full, bare } = scaleFor(resource, request, limit ?? 0n);
      const giver = ranges.find(range => defaultsOf(range).limits[resource] === limit);
      const cause =
        limit === undefined
          ? 'it has no limit'
          : giver
            ? `LimitRange "${giver.metadata?.name}" gives it a limit of ${bare(limit)}`
            : `its limit is ${bare(limit)}`;
      const fix = `Set a ${resourceNoun(resource)} limit of ${mustEqual ? '' : 'at least '}${bare(request)}.`;
      const added = container.isAdded ? container.name : null;
      return `${subject(added, 'Container')} asks for ${full(request)}, but ${cause}. ${added ? FIX_ADDED : fix}`;
    });
  });
}

/** Containers that, with their defaults, are larger than the size which their pod sets itself. */
function outgrown(pod: ISizedPod): IObstacle[] {
  const mains = pod.containers.filter(({ kind }) => kind === 'main');
  const inside: ISizes = {
    requests: podSizes({ ...pod, own: null }).requests,
    limits: peak(...mains.map(({ limits }) => limits))
  };
  return (['requests', 'limits'] as const).flatMap(side =>
    entriesOf(pod.own?.[side] ?? {}).flatMap(([resource, whole]) => {
      const parts = inside[side][resource] ?? 0n;
      if (parts <= whole) {
        return [];
      }
      return never(() => {
        const { full, bare } = scaleFor(resource, parts, whole);
        return `The containers' ${side} come to ${full(parts)}, but their pod's are ${bare(whole)}. Ask for less, or choose another runtime.`;
      });
    })
  );
}
