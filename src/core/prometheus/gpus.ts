/** Queries on the series of NVIDIA's DCGM exporter, with the holder as `namespace` and `pod`. */
import { type IPods, relabelled } from './promql';

export const GPU_MEMORY_SERIES = 'DCGM_FI_DEV_FB_USED';

/** A GPU or a MIG slice. With the legacy labels the exporter spells `uuid` in lower case. */
const DEVICE = 'UUID, uuid, GPU_I_ID';
const MIB = 2 ** 20;

/** One series for each pod and device, however its labels are spelled and however often scraped. */
function held(series: string, { namespace, pod }: IPods, ...filters: string[]): string {
  const select = (namespaceLabel: string, podLabel: string, ...more: string[]) => {
    const holder = [namespaceLabel + namespace, podLabel + (pod ?? '!=""')];
    return `${series}{${[...holder, ...more, ...filters].join(', ')}}`;
  };
  // The exporter's own labels go first: its pods before and after a restart would collide.
  const spelled = (namespaceLabel: string, podLabel: string) => {
    const found = `max without (namespace, pod) (${select(namespaceLabel, podLabel)})`;
    return relabelled(relabelled(found, namespaceLabel, 'namespace'), podLabel, 'pod');
  };
  const plain = select('namespace', 'pod', 'exported_namespace=""', 'pod_namespace=""');
  const mixed = select('exported_namespace', 'pod', 'exported_pod=""');
  const spellings = [
    // A GPU that nobody holds bears the exporter's own namespace and pod, and so does its `up`.
    `(${plain} unless on (namespace, pod, job, instance) up{namespace${namespace}})`,
    spelled('exported_namespace', 'exported_pod'),
    // A scrape that adds a namespace of its own, but no pod.
    relabelled(mixed, 'exported_namespace', 'namespace'),
    spelled('pod_namespace', 'pod_name')
  ];
  return `max by (namespace, pod, modelName, GPU_I_PROFILE, ${DEVICE}) (${spellings.join(' or ')})`;
}

/** In bytes. */
export function gpuMemory(pods: IPods, part: 'USED' | 'FREE' | 'RESERVED' = 'USED'): string {
  return `${held(`DCGM_FI_DEV_FB_${part}`, pods)} * ${MIB}`;
}

/** From 0 to 1. Under MIG, GPU_UTIL is missing or always 0. */
export function gpuUtilisation(pods: IPods): string {
  const whole = held('DCGM_FI_DEV_GPU_UTIL', pods, 'GPU_I_ID=""');
  return `${whole} / 100 or ${held('DCGM_FI_PROF_GR_ENGINE_ACTIVE', pods)}`;
}

/** Pods that share a GPU each report all of it. */
export function perDevice(query: string): string {
  return `max by (namespace, ${DEVICE}) (${query})`;
}

/** The device of a series that these queries gave. */
export function deviceOf(labels: Partial<Record<string, string>>): { id: string; name: string } {
  const { UUID, uuid, GPU_I_ID: slice, GPU_I_PROFILE: profile, modelName } = labels;
  return {
    id: [UUID ?? uuid, slice].filter(Boolean).join('/'),
    name: [modelName ?? 'GPU', profile && `MIG ${profile}`].filter(Boolean).join(' ')
  };
}
