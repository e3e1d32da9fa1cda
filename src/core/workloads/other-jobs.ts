import type { V1Job, V1Pod, V1PodTemplateSpec } from '@kubernetes/client-node';
import type { JobKind, JobSummary } from '../../contract/jobs';
import type { Replica } from '../../contract/training';
import { groupBy } from '../group-by';
import { explainOutput } from '../kubernetes/diagnosis';
import { createdAt } from '../kubernetes/objects';
import { parseQuantity } from '../kubernetes/quantity';
import { isGpu } from '../room/amounts';
import { observeWorkload } from './observe';
import type { ISighting } from './replicas';
import { type IWorkload, type IWorkloadKind, QUEUE_LABEL } from './workload';

const STATES = {
  waiting: 'pending',
  running: 'running',
  suspended: 'paused',
  unknown: 'pending'
} as const;

/** A batch Job counts if it has several ranks or GPUs, and is not part of another job. */
export function isTrainingOfItsOwn(kind: JobKind, job: IWorkload): boolean {
  const { spec } = job as V1Job;
  return (
    kind !== 'job' ||
    (!isPartOfAnother(job) && (spec?.completionMode === 'Indexed' || gpusOf(spec?.template) > 0))
  );
}

export function isPartOfAnother({ metadata }: IWorkload): boolean {
  return (metadata?.ownerReferences ?? []).some(({ kind }) => ['JobSet', 'MPIJob'].includes(kind));
}

/** Finds the pods of any job without a search through all of them. */
export function podFinder(all: V1Pod[]): (kind: IWorkloadKind, job: IWorkload) => V1Pod[] {
  const byLabel = new Map<string, Map<string, V1Pod[]>>();
  return (kind, job) => {
    const wanted = Object.entries(kind.podLabels(job.metadata!.name!));
    const [label, [name]] = wanted[0];
    if (!byLabel.has(label)) {
      byLabel.set(
        label,
        groupBy(all, ({ metadata }) => metadata?.labels?.[label] ?? '')
      );
    }
    return (byLabel.get(label)!.get(name) ?? []).filter(({ metadata }) =>
      wanted.every(([key, values]) => values.includes(metadata?.labels?.[key] ?? ''))
    );
  };
}

/** `tails` are the ends of failed pods' logs, where those were read. */
export function describeJob(
  kind: IWorkloadKind,
  sighting: ISighting,
  now: number,
  tails: { pod: V1Pod; text: string }[] = []
): { summary: JobSummary; replicas: Replica[] } {
  const job = sighting.job!;
  const { phase, reason, replicas = [] } = observeWorkload(kind, sighting, 'other', now);
  const { end, succeeded } = kind.state(job);
  const expected = kind.expectedPods(job);
  const [logged] = tails.flatMap(({ pod, text }) => {
    const cause = explainOutput(text);
    return cause ? `${kind.replicaOf(pod)}: ${cause}` : [];
  });
  return {
    replicas,
    summary: {
      kind: kind.id,
      title: kind.title,
      name: job.metadata!.name!,
      state: phase === 'ended' ? (succeeded ? 'succeeded' : 'failed') : STATES[phase],
      reason: reason && (logged ?? reason),
      queue: job.metadata?.labels?.[QUEUE_LABEL] ?? null,
      pods: Math.max(expected.length, replicas.length),
      gpus: expected.reduce((sum, { template }) => sum + gpusOf(template), 0),
      created: createdAt(job),
      finished: end?.lastTransitionTime ? new Date(end.lastTransitionTime).getTime() : null
    }
  };
}

export function gpusOf(template: V1PodTemplateSpec | undefined): number {
  return (template?.spec?.containers ?? [])
    .flatMap(({ resources }) => Object.entries({ ...resources?.requests, ...resources?.limits }))
    .reduce(
      (sum, [name, amount]) => sum + (isGpu(name) ? (parseQuantity(String(amount)) ?? 0) : 0),
      0
    );
}
