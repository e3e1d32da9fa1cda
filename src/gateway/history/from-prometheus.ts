import type { MetricHistory } from '../../contract/history';
import type { Line, Missing, Window } from '../../contract/usage';
import { hasValue, tellsUse } from '../../core/history/lines';
import { equalTo } from '../../core/prometheus/promql';
import { totalQueries } from '../../core/prometheus/totals';
import type { Prometheus } from '../prometheus/client';
import { uncollected } from '../prometheus/survey';

/** A metric's history, or why this Prometheus cannot have it. */
export async function fromPrometheus(
  prometheus: Prometheus,
  metric: Line['metric'],
  { namespace, window, lookback }: { namespace: string; window: Window; lookback: number }
): Promise<MetricHistory | Missing> {
  const { used, requested } = totalQueries(metric, equalTo(namespace), { ...window, lookback });
  const read = async (of: Line['of'], query: string): Promise<Line[]> =>
    (await prometheus.range(query, window)).map(({ values }) => ({ metric, of, values }));
  const found = await Promise.all([
    read('namespace', used),
    // It needs kube-state-metrics, and the chart stands without it.
    requested ? read('requested', requested).catch(() => []) : []
  ]);
  const lines = found.flat().filter(hasValue);
  const history: MetricHistory = {
    metric,
    source: 'prometheus',
    lines,
    missing: null,
    fallback: null
  };
  if (tellsUse(lines)) {
    return history;
  }
  const message =
    metric === 'gpuMemory'
      ? `Prometheus knows of no GPU that a pod of ${namespace} held in this period.`
      : `Prometheus has no samples of a pod of ${namespace} in this period.`;
  return (
    (await uncollected(prometheus, metric)) ?? { ...history, missing: { why: 'absent', message } }
  );
}
