import type { TranslationBundle } from '@jupyterlab/translation';
import type { Missing } from '../../contract/usage';

/** What stands in place of a figure. */
export function missingLabel(trans: TranslationBundle, { why }: Missing): string {
  return {
    forbidden: trans.__('Forbidden'),
    absent: trans.__('None found'),
    unsupported: trans.__('Not reported'),
    unreachable: trans.__('Cannot be read')
  }[why];
}
