import type { TranslationBundle } from '@jupyterlab/translation';
import type { TargetHealth } from '../../contract/burst';
import { isGpu } from '../../core/room/amounts';
import { resourceOf } from '../../core/room/charges';

type Quota = TargetHealth['quota'];

const GIB = 2 ** 30;
const RANKED = ['cpu', 'memory', 'pods'];

/** What is left of the resources that decide whether a step fits, GPUs first. */
function leftOf(quota: NonNullable<Quota>) {
  const all = quota
    .map(({ resource, used, hard }) => ({
      resource: resourceOf(resource),
      free: Math.max(0, hard - used),
      hard
    }))
    .filter(({ resource }) => isGpu(resource) || RANKED.includes(resource))
    .sort((a, b) => RANKED.indexOf(a.resource) - RANKED.indexOf(b.resource) || a.free - b.free);
  return all.filter((one, at) => all.findIndex(({ resource }) => resource === one.resource) === at);
}

function amounts(trans: TranslationBundle, quota: NonNullable<Quota>): string[] {
  const left = leftOf(quota);
  const hasKinds = left.filter(({ resource }) => isGpu(resource)).length > 1;
  return left.map(({ resource, free, hard }) => {
    const [some, all] = [free, hard].map(amount =>
      (resource === 'memory' ? amount / GIB : amount).toLocaleString([], {
        maximumFractionDigits: 2
      })
    );
    if (isGpu(resource)) {
      return hasKinds
        ? trans.__('%1 of %2 %3', some, all, resource)
        : trans._n('%2 of %3 GPU', '%2 of %3 GPUs', hard, some, all);
    }
    return resource === 'cpu'
      ? trans.__('%1 of %2 CPU', some, all)
      : resource === 'memory'
        ? trans.__('%1 of %2 GiB', some, all)
        : trans._n('%2 of %3 pod', '%2 of %3 pods', hard, some, all);
  });
}

/** The free quota, of at most `most` resources. */
export function quotaLabel(trans: TranslationBundle, quota: Quota, most = Infinity): string {
  if (!quota) {
    return trans.__('Quota unknown');
  }
  const free = amounts(trans, quota).slice(0, most);
  return free.length ? trans.__('%1 free', free.join(', ')) : trans.__('No limit on compute');
}
