import type { V1EnvVar, V1Job, V1ResourceRequirements } from '@kubernetes/client-node';
import type { Compute } from '../../contract/notebook';
import type { IAttempt } from '../store/layout';
import { LABELS, ourLabels } from './names';
import { claimMount, type IMount, type IPodSetting, literally, MOUNTS, runnerPod } from './pod';

const KEEP_FINISHED_SECONDS = 24 * 3600;
/** Time for a cancelled or evicted runner to store its files. */
const GRACE_SECONDS = 300;
export const DEFAULT_GPU_RESOURCE = 'nvidia.com/gpu';

/** How a pod reaches the store: the runner's settings, some of them from Secrets. */
export interface IStoreAccess {
  settings: Record<string, string | { name: string; key: string }>;
  claim?: string;
}

export function attemptLabels({ run, step, attempt }: IAttempt): Record<string, string> {
  return { [LABELS.run]: run, [LABELS.step]: step, [LABELS.attempt]: String(attempt) };
}

/** A run's id has at most 33 characters and a step's 24, so this stays within Kubernetes' 63. */
export function jobName({ run, step, attempt, isSole }: IAttempt): string {
  return isSole ? run : `${run}-${step}-${attempt}`;
}

export function stepJob(
  name: string,
  attempt: IAttempt,
  compute: Compute,
  setting: IPodSetting,
  store: IStoreAccess
): V1Job {
  const labels = { ...ourLabels('step'), ...attemptLabels(attempt) };
  const settings = { SCRATCH: `${MOUNTS.scratch}/step`, ECHO: '1', ...store.settings };
  const asVariables = compute.secrets.filter(secret => !secret.path);
  const template = runnerPod(
    setting,
    labels,
    {
      args: ['step', attempt.run, attempt.step, String(attempt.attempt)],
      env: [
        ...compute.env.map(variable => ({ name: variable.name, value: literally(variable.value) })),
        ...Object.entries(settings).map(runnerVariable)
      ],
      ...(asVariables.length && {
        envFrom: asVariables.map(secret => ({ secretRef: { name: secret.name } }))
      }),
      resources: resources(compute),
      terminationMessagePolicy: 'FallbackToLogsOnError'
    },
    mounts(compute, store)
  );
  template.spec.terminationGracePeriodSeconds = GRACE_SECONDS;
  if (Number(compute.gpus) > 0) {
    const key = compute.gpuResource || DEFAULT_GPU_RESOURCE;
    template.spec.tolerations = [{ key, operator: 'Exists', effect: 'NoSchedule' }];
  }
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, labels },
    // A notebook may have side effects, so Kubernetes must not run it a second time.
    spec: { backoffLimit: 0, ttlSecondsAfterFinished: KEEP_FINISHED_SECONDS, template }
  };
}

function runnerVariable([setting, value]: [string, IStoreAccess['settings'][string]]): V1EnvVar {
  const name = `SLIPWAY_RUNNER_${setting}`;
  return typeof value === 'string'
    ? { name, value: literally(value) }
    : { name, valueFrom: { secretKeyRef: value } };
}

function resources({ cpu, memory, gpus, gpuResource }: Compute): V1ResourceRequirements {
  const amounts = {
    ...(cpu && { cpu }),
    ...(memory && { memory }),
    ...(Number(gpus) > 0 && { [gpuResource || DEFAULT_GPU_RESOURCE]: String(Number(gpus)) })
  };
  return Object.keys(amounts).length ? { requests: amounts, limits: { ...amounts } } : {};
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
    ...compute.volumes.map(({ claim, path, readOnly }) => claimMount(claim, path, readOnly))
  ];
  // The default /dev/shm is 64 MB, too small for data-loading workers.
  const sharedMemory = { path: '/dev/shm', source: { emptyDir: { medium: 'Memory' } } };
  return [
    { path: MOUNTS.scratch, source: { emptyDir: {} } },
    ...(chosen.some(mount => mount.path === sharedMemory.path) ? [] : [sharedMemory]),
    ...(store.claim ? [claimMount(store.claim, MOUNTS.store)] : []),
    ...chosen
  ];
}
