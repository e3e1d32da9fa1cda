import type { Line } from '../../contract/usage';
import { containerCpu, containerMemory, containerRequests } from './containers';
import { gpuMemory, perDevice } from './gpus';
import { duration, type Match } from './promql';

const MINUTE_MS = 60_000;
const LOOKS_PER_STEP = 6;

/** A range that holds two samples even when one is late. Prometheus scrapes each minute by default. */
export function lookbackFor(spacingSeconds: number | null): number {
  const minutes = Math.round((3 * (spacingSeconds ?? 60)) / 60);
  return Math.min(Math.max(minutes, 1), 10) * MINUTE_MS;
}

/** What a namespace used and asked for, each as one series of means over `step`. */
export function totalQueries(
  metric: Line['metric'],
  namespace: Match,
  { step, lookback }: { step: number; lookback: number }
): { used: string; requested?: string } {
  // The sum comes first: a sum of each pod's mean would take short pods in turn for simultaneous.
  const mean = (query: string) =>
    step > MINUTE_MS
      ? `avg_over_time(sum(${query})[${duration(step)}:${duration(Math.max(step / LOOKS_PER_STEP, MINUTE_MS))}])`
      : `sum(${query})`;
  if (metric === 'gpuMemory') {
    return { used: mean(perDevice(gpuMemory({ namespace }))) };
  }
  return {
    used:
      metric === 'cpu'
        ? `sum(${containerCpu({ namespace }, duration(Math.max(step, lookback)))})`
        : mean(containerMemory({ namespace }, duration(lookback))),
    requested: mean(containerRequests(namespace, metric))
  };
}
