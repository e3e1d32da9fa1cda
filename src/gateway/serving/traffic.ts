import type { Traffic } from '../../contract/serving';
import type { Missing } from '../../contract/usage';
import { missingBecause } from '../../core/history/lines';
import { LEAST_STEP_MS, windowOf } from '../../core/history/window';
import { equalTo } from '../../core/prometheus/promql';
import { trafficQueries } from '../../core/serving/traffic';
import type { IHost } from '../host/host';
import { openPrometheus } from '../prometheus/client';
import { findLookback } from '../prometheus/survey';

/** Two samples at the usual scrape interval. */
const LEAST_SPAN_MS = 60_000;

export async function readTraffic(
  host: IHost,
  namespace: string,
  name: string,
  seconds: number
): Promise<Traffic> {
  const window = windowOf(seconds, Math.floor(Date.now() / LEAST_STEP_MS) * LEAST_STEP_MS);
  const none = (missing: Missing): Traffic => ({
    ...{ window, source: null, missing },
    ...{ requests: [], errors: [], median: [], slow: [] }
  });
  try {
    const prometheus = await openPrometheus(host);
    if (!prometheus) {
      const message = "No Prometheus is known; name one in Slipway's settings.";
      return none({ why: 'absent', message });
    }
    const read = async (query: string) =>
      (await prometheus.range(query, window)).at(0)?.values ?? [];
    const lookback = await findLookback(prometheus, equalTo(namespace));
    const span = Math.max(window.step, lookback, LEAST_SPAN_MS);
    for (const queries of trafficQueries(namespace, name, span)) {
      const requests = await read(queries.requests);
      if (requests.some(value => value !== null)) {
        const [errors, median, slow] = await Promise.all(
          [queries.errors, queries.median, queries.slow].map(read)
        );
        return { window, source: queries.source, missing: null, requests, errors, median, slow };
      }
    }
    return none({
      why: 'absent',
      message: `Prometheus has counted no request to ${name} in this period; send some, or ask an admin to have it scrape Knative, Istio or the model's pods.`
    });
  } catch (error) {
    return none(missingBecause(error));
  }
}
