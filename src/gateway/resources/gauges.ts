import type { Quota, Resources } from '../../contract/resources';
import type { Standing } from '../../contract/usage';
import { createdAt } from '../../core/kubernetes/objects';
import { quotaRows, requestRows, sharesOf } from '../../core/resources/gauges';
import { gpuModels } from '../../core/resources/gpu-models';
import { describeQueues } from '../../core/resources/queues';
import { isQueued } from '../../core/resources/waiting';
import { sum } from '../../core/room/amounts';
import { isPartOfAnother } from '../../core/workloads/other-jobs';
import { QUEUE_LABEL } from '../../core/workloads/workload';
import { worstOf } from '../kubernetes/mirror';
import type { Mirrors } from './mirrors';
import { gaugedQuotas, type IWant, needIn } from './wants';

export function quotaOf({ quotas }: Mirrors): Quota {
  return { ...worstOf([quotas]), rows: quotaRows(quotas.all ?? []) };
}

export function gaugesOf(mirrors: Mirrors, wants: IWant[]): Resources {
  const shares = gaugedQuotas(mirrors).flatMap(quota =>
    sharesOf(
      quota,
      wants.reduce((all, { demand }) => sum(all, needIn(mirrors, quota, demand)), {})
    )
  );
  const awaited = shares.flatMap(({ quota, resource }) => (quota === null ? resource : []));
  return {
    requests: { ...worstOf([mirrors.pods]), rows: requestRows(mirrors.pods.all, awaited) },
    waiting: { ...worstOf(mirrors.workloads), shares },
    gpus: gpusOf(mirrors),
    queues: queuesOf(mirrors)
  };
}

function gpusOf({ nodes, gpuPods }: Mirrors): Resources['gpus'] {
  const found = nodes.all ?? [];
  return {
    ...worstOf(found.length ? [nodes, gpuPods] : [nodes]),
    models: gpuModels(found, gpuPods.all)
  };
}

function queuesOf(mirrors: Mirrors): Resources['queues'] {
  const mirror = mirrors.servedQueues;
  const held = mirrors.jobs
    .flatMap(({ kind, mirror: jobs }) => (jobs.all ?? []).filter(job => isQueued(kind, job)))
    .filter(job => !isPartOfAnother(job))
    .sort((a, b) => createdAt(a) - createdAt(b))
    .map(({ metadata }) => ({ queue: metadata!.labels![QUEUE_LABEL], name: metadata!.name! }));
  return { ...(mirror.standing as Standing), queues: describeQueues(mirror.all ?? [], held) };
}
