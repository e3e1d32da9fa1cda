import type { Traffic } from '../../contract/serving';
import { duration, equalTo, oneOf } from '../prometheus/promql';

export interface ITrafficQueries {
  source: NonNullable<Traffic['source']>;
  requests: string;
  errors: string;
  median: string;
  slow: string;
}

/** For each party that may count a model's requests, the one that sees most first. */
export function trafficQueries(namespace: string, name: string, spanMs: number): ITrafficQueries[] {
  const rate = (series: string, labels: string) =>
    `rate(${series}{${labels}}[${duration(spanMs)}])`;
  const total = (series: string, labels: string) => `sum(${rate(series, labels)})`;
  const latency = (series: string, labels: string, factor = 1) => {
    const at = (share: number) =>
      `${factor} * histogram_quantile(${share}, sum by (le) (${rate(`${series}_bucket`, labels)}))`;
    return { median: at(0.5), slow: at(0.95) };
  };
  // A counter of errors does not exist before the first of them.
  const counted = (series: string, labels: string) => ({
    requests: total(series, labels),
    errors: `${total(series, `${labels},response_code!~"[123].."`)} or 0 * ${total(series, labels)}`
  });
  const [home, predictor] = [equalTo(namespace), `${name}-predictor`];
  const istio = `reporter="destination",destination_workload_namespace${home},destination_canonical_service${oneOf([predictor, `isvc.${predictor}`])}`;
  const knative = `namespace_name${home},configuration_name${equalTo(predictor)}`;
  const runtime = `namespace${home},model_name${equalTo(name)}`;
  const [begun, ended] = ['pre', 'post'].map(stage =>
    total(`request_${stage}process_seconds_count`, runtime)
  );
  return [
    {
      source: 'knative',
      ...counted('revision_request_count', knative),
      ...latency('revision_request_latencies', knative)
    },
    {
      source: 'istio',
      ...counted('istio_requests_total', istio),
      ...latency('istio_request_duration_milliseconds', istio)
    },
    {
      source: 'runtime',
      requests: begun,
      // It counts no errors, but a request that fails never reaches its last stage.
      errors: `clamp_min(${begun} - (${ended} or 0 * ${begun}), 0)`,
      ...latency('request_predict_seconds', runtime, 1000)
    }
  ];
}
