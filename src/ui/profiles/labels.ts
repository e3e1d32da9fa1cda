import type { TranslationBundle } from '@jupyterlab/translation';
import type { ListedProfile, Profile } from '../../contract/profiles';
import { formatCost, formatMemory } from '../../core/profiles/describe';
import { computeOf } from '../../core/profiles/profile';
import { sizesLabel } from '../graph/labels';

export function profileSize(trans: TranslationBundle, profile: Profile): string {
  const compute = computeOf(profile);
  const { price } = profile;
  return [
    sizesLabel(trans, { ...compute, memory: formatMemory(compute.memory) }) ||
      trans.__("The cluster's default size"),
    price !== undefined && trans.__('%1 an hour', formatCost(price))
  ]
    .filter(Boolean)
    .join(' · ');
}

export function sourceLabel(trans: TranslationBundle, source: ListedProfile['source']): string {
  return {
    settings: trans.__('Your settings'),
    team: trans.__('Team'),
    shipped: trans.__('Shipped')
  }[source];
}
