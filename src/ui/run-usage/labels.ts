import type { TranslationBundle } from '@jupyterlab/translation';
import type { Hint, ReplicaUsage } from '../../contract/run-usage';
import { formatMemory, formatNumber } from '../../core/usage/format';

export function coresLabel(trans: TranslationBundle, cores: number): string {
  const amount = formatNumber(cores);
  return amount === '1' ? trans.__('1 core') : trans.__('%1 cores', amount);
}

export function percentLabel(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function figureLabel(
  trans: TranslationBundle,
  figure: number | null,
  format: (value: number) => string
): string {
  return figure === null ? trans.__('N/A') : format(figure);
}

/** Empty while its samples arrive. `mayCome` says that its step is under way. */
export function samplingLabel(
  trans: TranslationBundle,
  { state, latest }: ReplicaUsage,
  mayCome: boolean
): string {
  if (state === 'stale') {
    return trans.__('Stale: last sampled at %1', new Date(latest?.time ?? 0).toLocaleTimeString());
  }
  if (state === 'unsampled') {
    return mayCome ? trans.__('Not sampled yet') : trans.__('Not sampled');
  }
  return state === 'ended' && mayCome ? trans.__('Ended') : '';
}

export function hintLabel(trans: TranslationBundle, hint: Hint): string {
  const { resource, asked, used, suggested } = hint;
  if (resource === 'gpus') {
    return used
      ? trans.__('Each pod held %1 GPUs and used at most %2; ask for %2.', asked, suggested)
      : trans._n(
          'Each pod held %1 GPU and was never seen to use it; ask for none.',
          'Each pod held %1 GPUs and was never seen to use them; ask for none.',
          asked
        );
  }
  return resource === 'cpu'
    ? trans.__(
        'Each pod asked for %1 and used at most %2; a CPU request of %3 would do.',
        coresLabel(trans, asked),
        coresLabel(trans, used),
        suggested
      )
    : trans.__(
        'Each pod asked for %1 of memory and used at most %2; %3 would do.',
        formatMemory(asked),
        formatMemory(used),
        suggested
      );
}
