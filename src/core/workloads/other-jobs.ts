import type { V1Job, V1Pod, V1PodTemplateSpec } from '@kubernetes/client-node';
import type { JobKind, JobLog, JobSummary } from '../../contract/jobs';
import type { Replica } from '../../contract/training';
import { explainOutput } from '../kubernetes/diagnosis';
import { parseQuantity } from '../kubernetes/quantity';
import { createdAt, observeWorkload } from './observe';
import type { ISighting } from './replicas';
import { type IWorkload, type IWorkloadKind, QUEUE_LABEL } from './workload';

const ACCELERATOR = /\/(gpu|mig-|gaudi|cpx_|tpu)/;
const STATES = {
  waiting: 'pending',
  running: 'running',
  suspended: 'paused',
  unknown: 'pending'
} as const;

/** A batch Job counts if it has several ranks or GPUs, and is not part of another job. */
export function isTrainingOfItsOwn(kind: JobKind, job: IWorkload): boolean {
  const { metadata, spec } = job as V1Job;
  return (
    kind !== 'job' ||
    (!metadata?.ownerReferences?.some(({ kind: owner }) => ['JobSet', 'MPIJob'].includes(owner)) &&
      (spec?.completionMode === 'Indexed' || gpusOf(spec?.template) > 0))
  );
}

export function podsOf(kind: IWorkloadKind, job: IWorkload, all: V1Pod[]): V1Pod[] {
  const wanted = Object.entries(kind.podLabels(job.metadata!.name!));
  return all.filter(({ metadata }) =>
    wanted.every(([key, values]) => values.includes(metadata?.labels?.[key] ?? ''))
  );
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

function gpusOf(template: V1PodTemplateSpec | undefined): number {
  return (template?.spec?.containers ?? [])
    .flatMap(({ resources }) => Object.entries({ ...resources?.requests, ...resources?.limits }))
    .reduce(
      (sum, [name, amount]) =>
        sum + (ACCELERATOR.test(name) ? (parseQuantity(String(amount)) ?? 0) : 0),
      0
    );
}

/** Each text is a pod's log with the kubelet's timestamps, of at most `most` lines. */
export function mergeLogs(logs: { replica: string; text: string }[], most: number): JobLog {
  const each = logs.map(({ replica, text }) =>
    text.split('\n').flatMap(line => {
      const space = line.indexOf(' ');
      const time = Date.parse(line.slice(0, space));
      return space > 0 && Number.isFinite(time)
        ? { replica, time, text: line.slice(space + 1) }
        : [];
    })
  );
  return {
    lines: each.flat().sort((a, b) => a.time - b.time),
    cut: each.some(lines => lines.length >= most)
  };
}
