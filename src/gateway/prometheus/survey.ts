import type { Line, Missing } from '../../contract/usage';
import { CPU_SERIES, MEMORY_SERIES, sampleSpacing } from '../../core/prometheus/containers';
import { GPU_MEMORY_SERIES } from '../../core/prometheus/gpus';
import type { Match } from '../../core/prometheus/promql';
import { lookbackFor } from '../../core/prometheus/totals';
import type { Prometheus } from './client';

const CADVISOR = "the kubelets' /metrics/cadvisor";
const SOURCES = {
  cpu: [CPU_SERIES, CADVISOR],
  memory: [MEMORY_SERIES, CADVISOR],
  gpuMemory: [GPU_MEMORY_SERIES, "NVIDIA's DCGM exporter, if the cluster has GPUs"]
};

/** The shortest range that suits how often this Prometheus scrapes. */
export async function findLookback(prometheus: Prometheus, namespace: Match): Promise<number> {
  const found = await prometheus.instant(sampleSpacing({ namespace }));
  return lookbackFor(found.at(0)?.value ?? null);
}

/** Null if Prometheus collects this metric, of whatever namespace. */
export async function uncollected(
  prometheus: Prometheus,
  metric: Line['metric']
): Promise<Missing | null> {
  const [series, exporter] = SOURCES[metric];
  return (await prometheus.instant(`count(${series})`)).length
    ? null
    : {
        why: 'absent',
        message: `Prometheus has no series ${series}; ask an admin to have it scrape ${exporter}.`
      };
}
