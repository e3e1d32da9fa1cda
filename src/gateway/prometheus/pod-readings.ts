import type { Reading } from '../../contract/usage';
import { containerCpu, containerMemory } from '../../core/prometheus/containers';
import { gpuMemory, gpuUtilisation } from '../../core/prometheus/gpus';
import { duration, equalTo, oneOf } from '../../core/prometheus/promql';
import { readingsByPod } from '../../core/prometheus/readings';
import type { IHost } from '../host/host';
import { openPrometheus } from './client';
import { findLookback } from './survey';

const STEP_MS = 30_000;
const STEPS = 20;
const MOST_GPU_PODS = 300;
const MOST_OTHER_PODS = 200;

/**
 * The last ten minutes of the pods that hold a GPU and of the largest in memory, by name. Null
 * when no Prometheus is configured. One that fails throws a `SlipwayError`.
 */
export async function prometheusReadings(
  host: IHost,
  namespaceName: string
): Promise<Map<string, Reading[]> | null> {
  const prometheus = await openPrometheus(host);
  if (!prometheus) {
    return null;
  }
  const namespace = equalTo(namespaceName);
  const range = duration(await findLookback(prometheus, namespace));
  const mostGpus = `topk(${MOST_GPU_PODS}, count by (pod) (${gpuMemory({ namespace })} or ${gpuUtilisation({ namespace })}))`;
  const largest = `topk(${MOST_OTHER_PODS}, sum by (pod) (${containerMemory({ namespace }, range)}))`;
  const [holding, large] = await Promise.all(
    [mostGpus, largest].map(async query =>
      (await prometheus.instant(query)).flatMap(({ labels }) => labels.pod ?? [])
    )
  );

  const window = { start: Date.now() - STEPS * STEP_MS, step: STEP_MS, count: STEPS };
  const pods = { namespace, pod: oneOf([...new Set([...holding, ...large])]) };
  const ofPods = (query: string) => prometheus.range(`sum by (pod) (${query})`, window);
  const holders = { namespace, pod: oneOf(holding) };
  const ofGpus = async (query: string) => (holding.length ? prometheus.range(query, window) : []);
  const [cpu, memory, utilisation, gpuUsed, gpuFree, gpuReserved] = await Promise.all([
    ofPods(containerCpu(pods, range)),
    ofPods(containerMemory(pods, range)),
    ofGpus(gpuUtilisation(holders)),
    ofGpus(gpuMemory(holders)),
    ofGpus(gpuMemory(holders, 'FREE')),
    ofGpus(gpuMemory(holders, 'RESERVED'))
  ]);
  return readingsByPod(window, { cpu, memory, utilisation, gpuUsed, gpuFree, gpuReserved });
}
