import type { History, MetricHistory } from '../../contract/history';
import { Line, type Missing, type Window } from '../../contract/usage';
import { missingBecause } from '../../core/history/lines';
import { LEAST_STEP_MS, windowOf } from '../../core/history/window';
import { equalTo } from '../../core/prometheus/promql';
import type { IHost } from '../host/host';
import { openPrometheus } from '../prometheus/client';
import { findLookback } from '../prometheus/survey';
import type { Session } from '../server/session';
import { fromPrometheus } from './from-prometheus';
import { fromSamples, readSamples } from './from-samples';

const METRICS = Line.shape.metric.options;

interface IAsked {
  address: string | null;
  /** For each metric: its history, why Prometheus cannot give it, or null if none was asked. */
  answers: (MetricHistory | Missing | null)[];
}

const NOT_ASKED: IAsked = { address: null, answers: METRICS.map(() => null) };

/** Each metric is from Prometheus if it can be, and else from our own samples. */
export async function readHistory(session: Session, seconds: number): Promise<History> {
  const namespace = session.cluster.current?.target.client.namespace ?? null;
  // A round end keeps the points of a short period in place from one read to the next.
  const end = Math.floor(Date.now() / LEAST_STEP_MS) * LEAST_STEP_MS;
  const past = windowOf(seconds, end);
  const { address, answers } = namespace ? await ask(session.host, namespace, past) : NOT_ASKED;
  // Our own samples can fill an interval that has only begun. Prometheus's rates would sag in it.
  const window = answers.some(isHistory) ? past : windowOf(seconds, end + LEAST_STEP_MS);
  const samples = answers.every(isHistory)
    ? { lines: [], runsMissing: null }
    : await readSamples(session, window);
  return {
    window,
    namespace,
    source: answers.some(isHistory) ? 'prometheus' : 'samples',
    prometheus: address,
    metrics: answers.map((answer, at) =>
      isHistory(answer) ? answer : fromSamples(samples, METRICS[at], answer)
    ),
    runsMissing: samples.runsMissing
  };
}

async function ask(host: IHost, namespace: string, window: Window): Promise<IAsked> {
  let address: string | null = null;
  try {
    const prometheus = await openPrometheus(host);
    if (!prometheus) {
      return NOT_ASKED;
    }
    address = prometheus.address;
    // This goes first and alone, so a Prometheus that is away costs one request.
    const lookback = await findLookback(prometheus, equalTo(namespace));
    const answers = METRICS.map(metric =>
      fromPrometheus(prometheus, metric, { namespace, window, lookback }).catch(missingBecause)
    );
    return { address, answers: await Promise.all(answers) };
  } catch (error) {
    return { address, answers: METRICS.map(() => missingBecause(error)) };
  }
}

function isHistory(answer: MetricHistory | Missing | null): answer is MetricHistory {
  return answer !== null && 'lines' in answer;
}
