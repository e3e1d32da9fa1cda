import { setTimeout as sleep } from 'node:timers/promises';
import type { V1PersistentVolumeClaim } from '@kubernetes/client-node';
import type { ITargetOptions } from '../../core/burst/definition';
import { clause } from '../../core/kubernetes/clause';
import { jobName } from '../../core/kubernetes/names';
import { stepLabels } from '../../core/kubernetes/step-pod';
import type { IAttempt } from '../../core/store/layout';
import { membersOf } from '../../core/training/members';
import { type KubernetesClient, KubernetesError, tolerating } from '../kubernetes/client';
import { Workloads } from '../targets/cluster/workloads';
import type { ILaunch } from '../targets/target';

const GIB = 2 ** 30;
const BINDING_MS = 60_000;
const LOOK_MS = 300;
/** A class that binds only once a pod has a node makes volumes for that one node. */
const HOPELESS = /^(FailedBinding|ProvisioningFailed|WaitForFirstConsumer)$/;

export interface IStage {
  claim: string | null;
  /** Why there is none, where one was wanted. */
  note: string | null;
}

export function stageName(attempt: IAttempt): string {
  return `${jobName(attempt)}-data`;
}

/** A claim on which a job's pods share their inputs, if the cluster can give one. */
export async function provideStage(
  client: KubernetesClient,
  { accessMode, storageClass }: ITargetOptions,
  { attempt, step: { training } }: ILaunch,
  bytes: number
): Promise<IStage> {
  if (!training || membersOf(training).length < 2 || accessMode !== 'ReadWriteMany') {
    return { claim: null, note: null };
  }
  const name = stageName(attempt);
  const claim: V1PersistentVolumeClaim = {
    metadata: { name, labels: stepLabels(attempt) },
    spec: {
      accessModes: [accessMode],
      ...(storageClass && { storageClassName: storageClass }),
      // With room for the file system's own, and for a download that was cut.
      resources: { requests: { storage: `${Math.max(1, Math.ceil((bytes * 1.25) / GIB))}Gi` } }
    }
  };
  const obstacle = await tolerating([409], client.create('persistentvolumeclaims', claim))
    .then(() => awaitBinding(client, name))
    .catch((error: unknown) =>
      error instanceof KubernetesError && [403, 422].includes(error.status)
        ? error.detail
        : Promise.reject(error)
    );
  if (!obstacle) {
    return { claim: name, note: null };
  }
  await tolerating([403], client.delete('persistentvolumeclaims', name));
  return {
    claim: null,
    note: `Each pod fetches its own inputs, as there is no ReadWriteMany volume to be had (${clause(obstacle)}); to stage them once, name a class that has such volumes as "storage-class".`
  };
}

/** Null once it is bound. */
async function awaitBinding(client: KubernetesClient, name: string): Promise<string | null> {
  for (const began = Date.now(); Date.now() - began < BINDING_MS; await sleep(LOOK_MS)) {
    const events = await new Workloads(client).events(name);
    const claim = await client.get<V1PersistentVolumeClaim>('persistentvolumeclaims', name);
    if (!claim || claim.metadata?.deletionTimestamp) {
      return 'its claim was deleted';
    }
    if (claim.status?.phase === 'Bound') {
      return null;
    }
    const refusal = events.find(({ reason }) => HOPELESS.test(reason));
    if (refusal) {
      return refusal.message;
    }
  }
  return `its claim was not bound within ${BINDING_MS / 1000} s`;
}
