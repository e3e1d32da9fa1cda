import type { TranslationBundle } from '@jupyterlab/translation';
import type { Missing } from '../../contract/usage';

/** What stands in place of a figure. `absent` says what it is that there is not. */
export function missingLabel(
  trans: TranslationBundle,
  { why }: Missing,
  absent = trans.__('Not installed')
): string {
  return {
    forbidden: trans.__('No access'),
    absent,
    unsupported: trans.__('Not reported'),
    unreachable: trans.__('Cannot be read')
  }[why];
}
