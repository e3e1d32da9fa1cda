import type { V1ResourceQuota } from '@kubernetes/client-node';
import { type Amounts, entriesOf, left, sum, times, toAmounts } from './amounts';
import { countsPods, heldOf, objectsCharge, podCharge, resourceOf } from './charges';
import { heldClause, holdersOf } from './holders';
import { type IObstacle, never } from './obstacle';
import type { IPodGroup, ISizedContainer, ISizedPod } from './pod-cost';
import { covers, scopesOf } from './scopes';
import { addedContainer, resourceNoun, scaleFor } from './wording';

/** A quota that has one of these keys takes only containers that set that size. */
const DEMANDING = /^(requests\.|limits\.)?(cpu|memory)$/;

/** Kubernetes enforces a quota's status, which follows its spec within moments. */
export function hardOf(quota: V1ResourceQuota): Amounts {
  return toAmounts(quota.status?.hard ?? quota.spec?.hard);
}

/** What these pods and other objects would add to a quota. */
export function needOf(
  quota: V1ResourceQuota,
  groups: IPodGroup[],
  objects: Record<string, number>
): Amounts {
  return sum(
    ...groups.map(({ pod, count }) => (covers(quota, pod) ? times(podCharge(pod), count) : {})),
    scopesOf(quota).length ? {} : objectsCharge(objects)
  );
}

export function quotaObstacles(
  groups: IPodGroup[],
  objects: Record<string, number>,
  quotas: V1ResourceQuota[]
): IObstacle[] {
  const all = quotas.map(quota => {
    const covered = groups.filter(({ pod }) => covers(quota, pod));
    return { quota, covered, need: needOf(quota, groups, objects), hard: hardOf(quota) };
  });
  const keys = entriesOf(sum(...all.map(({ need }) => need))).map(([key]) => key);
  return [
    ...all.flatMap(({ quota, covered, hard }) =>
      covered.flatMap(({ pod }) => unsized(quota, Object.keys(hard), pod))
    ),
    ...keys.flatMap(key =>
      all.flatMap(({ quota, need, hard }) => shortage(quota, key, need[key], hard[key]) ?? [])
    ),
    ...all.flatMap(({ quota, need }) => uncounted(quota, need) ?? [])
  ];
}

function unsized(quota: V1ResourceQuota, keys: string[], pod: ISizedPod): IObstacle[] {
  const demanded = pod.own ? [] : keys.filter(key => DEMANDING.test(key)).sort();
  return pod.containers.flatMap(container => {
    const lacking = demanded.filter(
      key =>
        container[key.startsWith('limits.') ? 'limits' : 'requests'][resourceOf(key)] === undefined
    );
    return lacking.length ? never(() => unsizedMessage(quota, lacking, container)) : [];
  });
}

function unsizedMessage(
  quota: V1ResourceQuota,
  keys: string[],
  container: ISizedContainer
): string {
  const sizes = ['cpu', 'memory'].flatMap(resource => {
    const sides = keys
      .filter(key => resourceOf(key) === resource)
      .map(key => (key.startsWith('limits.') ? 'limit' : 'request'));
    const named = [...new Set(sides)].sort().reverse();
    return named.length ? `a ${resourceNoun(resource)} ${named.join(' and ')}` : [];
  });
  const [who, fix] = container.isAdded
    ? [
        addedContainer(container.name),
        'Choose another kind of job, or ask an admin for a LimitRange with defaults.'
      ]
    : ['this step', 'Set CPU and memory, or choose a profile.'];
  return `Quota "${quota.metadata?.name}" demands ${sizes.join(' and ')}, and ${who} has none. ${fix}`;
}

function shortage(
  quota: V1ResourceQuota,
  key: string,
  need?: bigint,
  hard?: bigint
): IObstacle | null {
  if (!need || hard === undefined) {
    return null;
  }
  const free = left(hard, toAmounts(quota.status?.used)[key]);
  if (need <= free) {
    return null;
  }
  const needs = (...others: bigint[]) => {
    const scale = scaleFor(resourceOf(key), need, ...others);
    const limits = key.startsWith('limits.') ? ' in limits' : '';
    return { scale, start: `Needs ${scale.full(need)}${limits}` };
  };
  if (need > hard) {
    return never(() => {
      const { scale, start } = needs(hard);
      const [allowed, fix] = hard
        ? [scale.bare(hard), 'Ask for less, or ask an admin to raise it.']
        : ['none', 'Ask an admin to raise it.'];
      return `${start}; quota "${quota.metadata?.name}" allows ${allowed}. ${fix}`;
    });
  }
  return {
    verdict: 'busy',
    wantsPods: countsPods(key),
    explain: pods => {
      const { scale, start } = needs(free, hard);
      const holders = holdersOf(pods, pod => heldOf(quota, pod)[key] ?? 0n);
      // Unlike CPUs and GPUs, these are still counted when their work has ended.
      const lingers = key === 'count/pods' || !countsPods(key);
      const where = holders.length
        ? heldClause(holders, scale)
        : ` in quota "${quota.metadata?.name}"`;
      return `${start}; ${scale.free(free, hard)}${where}.${lingers ? ' Delete those that are no longer needed.' : ''}`;
    }
  };
}

/** Kubernetes refuses all of a kind while a quota lacks the use of any key that counts that kind. */
function uncounted({ metadata, status }: V1ResourceQuota, need: Amounts): IObstacle | null {
  const isUnknown = Object.keys(status?.hard ?? {}).some(
    key => status?.used?.[key] === undefined && (need[key] || (need.pods && countsPods(key)))
  );
  const explain = () =>
    `Kubernetes has not yet counted what is used of quota "${metadata?.name}", and takes nothing new until it has.`;
  return isUnknown ? { verdict: 'busy', explain } : null;
}
