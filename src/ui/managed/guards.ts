import type { TranslationBundle } from '@jupyterlab/translation';
import { SlipwayError } from '../../contract/errors';
import type { Managed, ManagedList, Rights } from '../../contract/managed';

/** The palette offers commands whose buttons are not shown, so they say why before any form. */
export function requireRight(list: ManagedList<unknown>, right: keyof Rights, refusal: string) {
  if (!list.may[right]) {
    throw new SlipwayError('forbidden', list.missing?.message ?? refusal);
  }
}

export function requireItem<Item extends Managed>(
  trans: TranslationBundle,
  { items, missing }: ManagedList<Item>,
  name: string
): Item {
  const item = items.find(one => one.name === name);
  if (!item) {
    throw new SlipwayError(
      'not-found',
      missing?.message ?? trans.__('There is no "%1" here; it may have been deleted.', name)
    );
  }
  return item;
}
