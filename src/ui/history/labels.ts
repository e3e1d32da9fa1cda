import type { TranslationBundle } from '@jupyterlab/translation';
import type { History } from '../../contract/history';
import type { Line } from '../../contract/usage';

export function metricLabel(trans: TranslationBundle, metric: Line['metric']): string {
  return {
    cpu: trans.__('CPU'),
    memory: trans.__('Memory'),
    gpuMemory: trans.__('GPU memory')
  }[metric];
}

export function lineLabel(trans: TranslationBundle, of: Line['of']): string {
  return {
    namespace: trans.__('All pods'),
    runs: trans.__('Slipway runs'),
    others: trans.__('Other pods'),
    requested: trans.__('Requested'),
    server: trans.__('This server')
  }[of];
}

/** Where the charts come from, and what they cannot show. */
export function sourceLabel(trans: TranslationBundle, history: History): string {
  const { source, prometheus, namespace, window } = history;
  const step =
    window.step < 60_000
      ? trans.__('%1 s', window.step / 1000)
      : trans.__('%1 min', window.step / 60_000);
  const from =
    source === 'prometheus'
      ? trans.__('From Prometheus at %1.', prometheus)
      : namespace
        ? trans.__(
            "From Slipway's own samples. Runs sample themselves; other pods are sampled only while a Slipway view is open."
          )
        : trans.__(
            "From Slipway's own samples, with no cluster connected. Local runs sample themselves; this server is sampled only while a Slipway view is open."
          );
  return `${from} ${trans.__('Each point is a mean over %1.', step)}`;
}
