import type { V1EnvVar, V1ResourceRequirements, V1Toleration } from '@kubernetes/client-node';
import type { Compute } from '../../contract/notebook';
import { onlySet } from '../fields';
import { isAtOrBelow, isSamePath } from '../paths';
import type { IAttempt } from '../store/layout';
import { joinAffinities } from './affinity';
import { attemptLabels, ourLabels } from './names';
import {
  claimMount,
  type IMount,
  type IPodSetting,
  literally,
  MOUNTS,
  type PodTemplate,
  runnerPod
} from './pod';

/** Time for a cancelled or evicted runner to store its files. */
const GRACE_SECONDS = 300;
export const DEFAULT_GPU_RESOURCE = 'nvidia.com/gpu';
export const MODEL_FOLDERS = [
  { name: 'HF_HOME', value: `${MOUNTS.models}/huggingface` },
  { name: 'TORCH_HOME', value: `${MOUNTS.models}/torch` }
];

/** How a pod reaches the store: the runner's settings, some of them from Secrets. */
export interface IStoreAccess {
  settings: Record<string, string | { name: string; key: string }>;
  claim?: string;
}

export function stepLabels(attempt: IAttempt): Record<string, string> {
  return { ...ourLabels('step'), ...attemptLabels(attempt) };
}

/** The pod that runs one attempt at a step, or one member of its training. */
export function stepPod(
  attempt: IAttempt,
  compute: Compute,
  setting: IPodSetting,
  store: IStoreAccess
): PodTemplate {
  const labels = stepLabels(attempt);
  const settings = { SCRATCH: `${MOUNTS.scratch}/step`, ECHO: '1', ...store.settings };
  const asVariables = compute.secrets.filter(secret => !secret.path && !secret.key);
  const template = runnerPod(
    setting,
    labels,
    {
      args: ['step', attempt.run, attempt.step, String(attempt.attempt)],
      env: [...variables(compute), ...Object.entries(settings).map(runnerVariable)],
      ...(asVariables.length && {
        envFrom: asVariables.map(secret => ({ secretRef: { name: secret.name } }))
      }),
      resources: resourcesOf(compute),
      terminationMessagePolicy: 'FallbackToLogsOnError'
    },
    mounts(compute, store)
  );
  template.spec.terminationGracePeriodSeconds = GRACE_SECONDS;
  const tolerated = tolerations(compute);
  const { nodeSelector = [], pullSecrets = [], priority, queue } = compute;
  const inherited = template.spec.imagePullSecrets?.map(({ name }) => name!) ?? [];
  const pulling = [...new Set([...inherited, ...pullSecrets])];
  const affinity = joinAffinities(compute.affinity, template.spec.affinity);
  template.spec = {
    ...template.spec,
    ...(tolerated.length && { tolerations: tolerated }),
    ...(nodeSelector.length && { nodeSelector: byName(nodeSelector) }),
    ...(affinity && { affinity }),
    ...(pulling.length && { imagePullSecrets: pulling.map(name => ({ name })) }),
    ...(priority && !queue && { priorityClassName: priority })
  };
  // Ours come last: runs are found by their labels.
  template.metadata = {
    labels: { ...byName(compute.labels), ...template.metadata.labels },
    annotations: { ...byName(compute.annotations), ...template.metadata.annotations }
  };
  return template;
}

/** A Secret's key beats a plain value of the same name, which is there for local runs. */
function variables({ env, secrets, modelCache }: Compute): V1EnvVar[] {
  const fromSecrets = secrets.flatMap(({ name, key, variable }) =>
    key ? { name: variable || key, valueFrom: { secretKeyRef: { name, key } } } : []
  );
  const caches = modelCache
    ? MODEL_FOLDERS.filter(({ name }) => !env.some(own => own.name === name))
    : [];
  const plain = [...caches, ...env]
    .filter(({ name }) => !fromSecrets.some(secret => secret.name === name))
    .map(({ name, value }) => ({ name, value: literally(value) }));
  return [...plain, ...fromSecrets];
}

function runnerVariable([setting, value]: [string, IStoreAccess['settings'][string]]): V1EnvVar {
  const name = `SLIPWAY_RUNNER_${setting}`;
  return typeof value === 'string'
    ? { name, value: literally(value) }
    : { name, valueFrom: { secretKeyRef: value } };
}

export function resourcesOf(compute: Compute): V1ResourceRequirements {
  const { cpu, memory, gpus, gpuResource, scratch = '' } = compute;
  const gpu = Number(gpus) > 0 && { [gpuResource || DEFAULT_GPU_RESOURCE]: String(Number(gpus)) };
  // Kubernetes requests as much as the limit of a resource that has no request.
  const requests = onlySet({ cpu, memory, 'ephemeral-storage': scratch, ...gpu });
  const limits = onlySet({ cpu, memory, ...byName(compute.limits), ...gpu });
  return {
    ...(Object.keys(requests).length && { requests }),
    ...(Object.keys(limits).length && { limits })
  };
}

export function tolerations({
  gpus,
  gpuResource,
  tolerations: chosen = []
}: Compute): V1Toleration[] {
  const key = gpuResource || DEFAULT_GPU_RESOURCE;
  const all = [
    ...(Number(gpus) > 0 ? [{ key, operator: 'Exists', effect: 'NoSchedule' }] : []),
    ...chosen.map(onlySet)
  ];
  return [...new Map(all.map(toleration => [JSON.stringify(toleration), toleration])).values()];
}

export function byName(pairs: Compute['env'] = []): Record<string, string> {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}

function mounts(compute: Compute, store: IStoreAccess): IMount[] {
  const chosen = [
    ...compute.secrets
      .filter(secret => secret.path)
      .map(({ name, path }) => ({
        path,
        readOnly: true,
        source: { secret: { secretName: name } }
      })),
    ...compute.volumes.map(({ claim, path, readOnly, subPath, name }) => ({
      ...claimMount(claim, path, readOnly),
      subPath,
      name
    })),
    ...(compute.serverVolumes ?? []),
    ...(compute.modelCache ? [claimMount(compute.modelCache, MOUNTS.models)] : [])
  ];
  // The default /dev/shm is 64 MB, too small for data-loading workers.
  const emptyDir = {
    medium: 'Memory',
    ...(compute.sharedMemory && { sizeLimit: compute.sharedMemory })
  };
  const sharedMemory = { path: '/dev/shm', source: { emptyDir } };
  return [
    {
      path: MOUNTS.scratch,
      source: { emptyDir: compute.scratch ? { sizeLimit: compute.scratch } : {} }
    },
    ...(chosen.some(mount => isSamePath(mount.path, sharedMemory.path)) ? [] : [sharedMemory]),
    ...(store.claim ? [claimMount(store.claim, MOUNTS.store)] : []),
    ...(compute.emptyFolders ?? [])
      .filter(path => !chosen.some(mount => isAtOrBelow(mount.path, path)))
      .map((path, at) => ({ path, name: `folder-${at}`, source: { emptyDir: {} } })),
    ...chosen
  ];
}
