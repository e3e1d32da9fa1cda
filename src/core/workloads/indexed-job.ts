import type { V1Job, V1JobSpec, V1JobStatus, V1Service } from '@kubernetes/client-node';
import type { PodTemplate } from '../kubernetes/pod';
import { membersOf } from '../training/members';
import {
  backstopSeconds,
  holding,
  type IBuilt,
  type IJobRequest,
  type IWorkload,
  type IWorkloadKind,
  KEEP_FINISHED_SECONDS,
  numbered
} from './workload';

export const COMPLETION_INDEX = 'batch.kubernetes.io/job-completion-index';
/** The runner's status when another start would not help. */
const FAILED_FOR_GOOD = 1;

export const batchJob: IWorkloadKind<IWorkload<V1JobSpec, V1JobStatus>> = {
  id: 'job',
  title: 'Job',
  controller: "Kubernetes' own Job controller",
  state(job) {
    const end = holding(job, 'Failed', 'FailureTarget', 'Complete');
    const suspended = job.spec?.suspend === true;
    return { end, succeeded: end?.type === 'Complete', suspended, noticed: true };
  },
  expectedPods: ({ spec }) =>
    // A job may work through more indexes than it runs at once.
    numbered(Math.min(spec?.completions ?? Infinity, spec?.parallelism ?? 1), index => ({
      replica: `node-${index}`,
      template: spec?.template
    })),
  podLabels: name => ({ 'job-name': [name] }),
  replicaOf: ({ metadata }) => `node-${metadata?.annotations?.[COMPLETION_INDEX] ?? 0}`,
  between: () => [],
  suspension: suspend => ({ spec: { suspend } })
};

/** A step that is not training. */
export function plainJob(
  name: string,
  labels: Record<string, string>,
  template: PodTemplate
): IBuilt {
  const job: V1Job = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, labels },
    // A notebook may have side effects, so Kubernetes must not run it a second time.
    spec: { backoffLimit: 0, ttlSecondsAfterFinished: KEEP_FINISHED_SECONDS, template }
  };
  return { job, demand: { pods: [{ template, count: 1 }], objects: { 'jobs.batch': 1 } } };
}

/** Training on plain Kubernetes: the Service gives each pod the name `<job>-<index>.<job>`. */
export function buildIndexedJob({ name, labels, gang, pods: { trainer } }: IJobRequest): IBuilt {
  const count = membersOf(gang).length;
  const [container] = trainer.spec.containers;
  const env = [...container.env!, { name: 'SLIPWAY_RUNNER_SUBDOMAIN', value: name }];
  const template = {
    ...trainer,
    spec: { ...trainer.spec, subdomain: name, containers: [{ ...container, env }] }
  };
  const onExitCodes = { containerName: container.name, operator: 'In', values: [FAILED_FOR_GOOD] };
  // An evicted pod is deleted, and then only this rule's message says what became of it.
  const onEviction = {
    action: 'FailJob',
    onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }]
  };
  const job: V1Job = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, labels },
    spec: {
      completionMode: 'Indexed',
      completions: count,
      parallelism: count,
      // It counts pods, and one restart may replace them all.
      backoffLimit: gang.restarts * count,
      podFailurePolicy: {
        rules: [...(gang.restarts ? [] : [onEviction]), { action: 'FailJob', onExitCodes }]
      },
      ...(gang.deadline && { activeDeadlineSeconds: backstopSeconds(gang)! }),
      ttlSecondsAfterFinished: KEEP_FINISHED_SECONDS,
      template
    }
  };
  const service: V1Service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, labels },
    spec: { clusterIP: 'None', publishNotReadyAddresses: true, selector: { 'job-name': name } }
  };
  const objects = { 'jobs.batch': 1, services: 1 };
  return { job, service, demand: { pods: [{ template, count }], objects } };
}
