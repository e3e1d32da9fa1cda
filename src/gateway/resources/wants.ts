import type { V1ResourceQuota } from '@kubernetes/client-node';
import type { Owner } from '../../contract/resources';
import { LABELS } from '../../core/kubernetes/names';
import { NO_QUOTA } from '../../core/resources/gauges';
import { ownerOf } from '../../core/resources/owners';
import { countedOnce, missingPods, missingReplicas } from '../../core/resources/waiting';
import type { Amounts } from '../../core/room/amounts';
import type { IDemand } from '../../core/room/demand';
import { needOf } from '../../core/room/quotas';
import { admitted } from '../../core/room/room';
import { podFinder } from '../../core/workloads/other-jobs';
import type { Mirrors } from './mirrors';
import type { IWaitingStep } from './waiting-runs';

/** What somebody has asked for, and no quota counts yet. */
export interface IWant {
  owner: Owner;
  demand: IDemand;
}

export function wantsIn(mirrors: Mirrors, steps: IWaitingStep[]): IWant[] {
  const pods = mirrors.pods.all;
  if (!pods) {
    return [];
  }
  const podsOf = podFinder(pods);
  const wants: IWant[] = [];
  const started = new Set<string>();
  const add = (title: string, object: object, missing: IDemand['pods']) => {
    if (missing.length) {
      const owner = ownerOf(title, object, mirrors.find);
      wants.push({ owner, demand: { pods: missing, objects: {} } });
    }
  };

  const jobs = mirrors.jobs.flatMap(({ kind, mirror }) =>
    (mirror.all ?? []).map(job => ({ kind, job }))
  );
  for (const { kind, job } of jobs) {
    const labels = job.metadata?.labels;
    if (labels?.[LABELS.run] && !kind.state(job).end) {
      started.add(`${labels[LABELS.run]}/${labels[LABELS.step]}`);
    }
  }
  for (const { kind, job } of countedOnce(jobs)) {
    add(kind.title, job, missingPods(kind, job, podsOf(kind, job)));
  }
  for (const { title, mirror } of mirrors.scaled) {
    mirror.all?.forEach(object => add(title, object, missingReplicas(object)));
  }
  for (const { run, demand } of steps.filter(one => !started.has(`${one.run}/${one.step}`))) {
    wants.push({ owner: { kind: 'run', title: 'Run', name: run }, demand });
  }
  return wants;
}

/** The namespace's quotas, and what stands for it where it has none. */
export function gaugedQuotas(mirrors: Mirrors): V1ResourceQuota[] {
  return [...(mirrors.quotas.all ?? []), NO_QUOTA];
}

/** With the defaults of the namespace's LimitRanges. */
export function needIn(mirrors: Mirrors, quota: V1ResourceQuota, demand: IDemand): Amounts {
  const limitRanges = mirrors.limitRanges.all ?? [];
  try {
    return needOf(quota, admitted(demand, { limitRanges }), demand.objects);
  } catch {
    // A custom resource may hold a size that is none. No pod will come of it.
    return {};
  }
}
