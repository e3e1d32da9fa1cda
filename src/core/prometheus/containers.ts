/** Queries on the series of cAdvisor and kube-state-metrics. Each keeps `namespace` and `pod`. */
import type { IPods, Match } from './promql';

export const CPU_SERIES = 'container_cpu_usage_seconds_total';
export const MEMORY_SERIES = 'container_memory_working_set_bytes';

/** The series with no container is the pod's own sum, and "POD" is its sandbox. */
function containers({ namespace, pod }: IPods): string {
  return `{namespace${namespace}, ${pod ? `pod${pod}, ` : ''}container!="", container!="POD"}`;
}

/**
 * Cores. `max` counts once what two jobs scrape. A container that restarted within the range has
 * two ids, and both did work.
 */
export function containerCpu(pods: IPods, range: string): string {
  return `max by (namespace, pod, container, id) (rate(${CPU_SERIES}${containers(pods)}[${range}]))`;
}

/**
 * Bytes. cAdvisor's series are not marked as ended, so without a range a pod that is gone would
 * count for five more minutes.
 */
export function containerMemory(pods: IPods, range: string): string {
  return `max by (namespace, pod, container) (last_over_time(${MEMORY_SERIES}${containers(pods)}[${range}]))`;
}

/** Seconds between the last two samples of nearly all containers. */
export function sampleSpacing(pods: IPods): string {
  const lately = `${CPU_SERIES}${containers(pods)}[10m]`;
  return `quantile(0.9, idelta(${lately}) / irate(${lately}) > 0)`;
}

/** What the pods that have not ended ask for. `resource` is spelled as in `nvidia_com_gpu`. */
export function containerRequests(namespace: Match, resource: string): string {
  const requests = `kube_pod_container_resource_requests{namespace${namespace}, resource="${resource}"}`;
  const live = `kube_pod_status_phase{namespace${namespace}, phase=~"Pending|Running"} == 1`;
  return `max by (namespace, pod, container) (${requests}) and on (namespace, pod) ${live}`;
}
