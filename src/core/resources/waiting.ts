import type {
  V1Deployment,
  V1Job,
  V1Pod,
  V1PodTemplateSpec,
  V1StatefulSet
} from '@kubernetes/client-node';
import { hasEnded } from '../kubernetes/objects';
import type { IDemand } from '../room/demand';
import { JOBSET_NAME_LABEL } from '../workloads/trainjob';
import { type IWorkload, type IWorkloadKind, QUEUE_LABEL } from '../workloads/workload';

type Pods = IDemand['pods'];

export function isQueued(kind: IWorkloadKind, job: IWorkload): boolean {
  const { end, suspended } = kind.state(job);
  return !end && suspended && Boolean(job.metadata?.labels?.[QUEUE_LABEL]);
}

/** The pods that a job wants and does not have. One that its owner suspended wants none. */
export function missingPods(kind: IWorkloadKind, job: IWorkload, pods: V1Pod[]): Pods {
  const { end, suspended } = kind.state(job);
  if (end || job.metadata?.deletionTimestamp || (suspended && !isQueued(kind, job))) {
    return [];
  }
  if (kind.id === 'job') {
    const { spec, status } = job as V1Job;
    const done = Math.max(
      status?.succeeded ?? 0,
      pods.filter(pod => pod.status?.phase === 'Succeeded').length
    );
    const parallelism = spec?.parallelism ?? 1;
    // Without a number of completions, the first success ends the wish for more pods.
    const wanted = Math.min(parallelism, (spec?.completions ?? (done ? 0 : parallelism)) - done);
    return some(spec?.template, wanted - pods.filter(pod => !hasEnded(pod)).length);
  }
  const present = new Set(pods.map(pod => kind.replicaOf(pod)));
  const counts = new Map<V1PodTemplateSpec | undefined, number>();
  for (const { replica, template } of kind.expectedPods(job)) {
    counts.set(template, (counts.get(template) ?? 0) + (present.has(replica) ? 0 : 1));
  }
  return [...counts].flatMap(([template, count]) => some(template, count));
}

/**
 * A TrainJob and the Jobs below it want the same pods. Only the Jobs know a size that comes from
 * the runtime, so they count once one of them may run, and the TrainJob until then.
 */
export function countedOnce<T extends { kind: IWorkloadKind; job: IWorkload }>(jobs: T[]): T[] {
  const trainJobs = new Set(
    jobs.flatMap(({ kind, job }) => (kind.id === 'trainjob' ? job.metadata!.name! : []))
  );
  const above = ({ kind, job }: T) => {
    const name = job.metadata?.labels?.[JOBSET_NAME_LABEL];
    return kind.id === 'job' && name && trainJobs.has(name) ? name : undefined;
  };
  const begun = new Set(
    jobs.flatMap(one => (one.kind.state(one.job).suspended ? [] : (above(one) ?? [])))
  );
  return jobs.filter(one => {
    const parent = above(one);
    return parent
      ? begun.has(parent)
      : one.kind.id !== 'trainjob' || !begun.has(one.job.metadata!.name!);
  });
}

/** A notebook server is a StatefulSet, and a served model a Deployment. */
export function missingReplicas({ spec, status }: V1Deployment | V1StatefulSet): Pods {
  return some(spec?.template, (spec?.replicas ?? 1) - (status?.replicas ?? 0));
}

function some(template: V1PodTemplateSpec | undefined, count: number): Pods {
  return template?.spec && count > 0 ? [{ template, count }] : [];
}
