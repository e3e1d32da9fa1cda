import * as z from 'zod';

export const PLUGIN_ID = 'jupyterlab-slipway:plugin';

const Field = z.string().trim().default('');

const tolerations = [{ key: 'nvidia.com/gpu', operator: 'Exists', effect: 'NoSchedule' }];
const sized = (cpu: string, memory: string) => ({
  cpu,
  cpuLimit: cpu,
  memory,
  memoryLimit: memory
});

export const SHIPPED_PROFILES = [
  { name: 'small', title: 'Small', ...sized('2', '3Gi') },
  { name: 'gpu', title: 'One GPU', ...sized('3.5', '28Gi'), gpus: '1', tolerations },
  { name: 'gpu-4', title: 'Four GPUs', ...sized('40', '170Gi'), gpus: '4', tolerations }
];

/** The extension's settings. schema/plugin.json describes them to JupyterLab. */
export const Settings = z.object({
  defaultImage: Field,
  store: Field,
  s3Endpoint: Field,
  s3PodEndpoint: Field,
  s3Region: Field,
  s3Secret: Field,
  relayImage: Field,
  pipelinesEndpoint: Field,
  pipelinesCa: Field,
  kubeflowUrl: Field,
  prometheusUrl: Field,
  prometheusCa: Field,
  prometheusTokenFile: Field,
  samplePods: z.enum(['all', 'gpu', 'none']).default('all'),
  /** In any form that core/profiles reads. A fault in one must not spoil the other settings. */
  profiles: z.unknown().default(SHIPPED_PROFILES),
  /** In any form that core/servers/options.ts reads. */
  servers: z.unknown().default({})
});
export type Settings = z.infer<typeof Settings>;
