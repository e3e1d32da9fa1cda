/** The states of what runs in a namespace, for counting it. */

import type { V1Job, V1Pod } from '@kubernetes/client-node';
import type { Tally, WorkKind } from '../../contract/resources';
import type { RunState } from '../../contract/runs';
import { createdAt } from '../kubernetes/objects';
import { isStopped, type NotebookObject } from '../servers/kind';
import { holding, type IWorkload, type IWorkloadKind } from '../workloads/workload';
import { isQueued, missingPods } from './waiting';

export interface ILife {
  state: RunState;
  created: number;
  finished: number | null;
}

const WORKFLOW_STATES: Record<string, RunState | undefined> = {
  Running: 'running',
  Succeeded: 'succeeded',
  Failed: 'failed',
  Error: 'failed'
};

function katibState(object: IWorkload): RunState {
  const { type } =
    holding(object, 'Failed', 'MetricsUnavailable', 'Killed', 'Succeeded', 'EarlyStopped') ?? {};
  if (!type) {
    return holding(object, 'Running') ? 'running' : 'pending';
  }
  return type === 'Killed' ? 'cancelled' : /Succeeded|Early/.test(type) ? 'succeeded' : 'failed';
}

export const WORK_STATES: Record<WorkKind, (object: IWorkload) => RunState> = {
  notebook: (server: NotebookObject) =>
    isStopped(server) ? 'paused' : server.status?.readyReplicas ? 'running' : 'pending',
  'pipeline-run': ({ metadata }) =>
    WORKFLOW_STATES[metadata?.labels?.['workflows.argoproj.io/phase'] ?? ''] ?? 'pending',
  experiment: katibState,
  trial: katibState
};

/** Null pods are those that cannot be read. */
export function lifeOfJob(kind: IWorkloadKind, job: IWorkload, pods: V1Pod[] | null): ILife {
  const { end, succeeded, suspended } = kind.state(job);
  const created = createdAt(job);
  if (end) {
    const finished = new Date(end.lastTransitionTime ?? created).getTime();
    return { state: succeeded ? 'succeeded' : 'failed', created, finished };
  }
  // As in the list of jobs, one that has started only in part still waits.
  const isWhole = (own: V1Pod[]) =>
    !own.some(pod => pod.status?.phase === 'Pending') && !missingPods(kind, job, own).length;
  const isRunning = pods
    ? pods.some(pod => pod.status?.phase === 'Running') && isWhole(pods)
    : Boolean(holding(job, 'Running') ?? (job as V1Job).status?.ready);
  const idle = suspended && !isQueued(kind, job) ? 'paused' : 'pending';
  return { state: isRunning ? 'running' : idle, created, finished: null };
}

export function tallyOf(lives: ILife[], since: number): Tally {
  const count = (test: (life: ILife) => boolean) => lives.filter(test).length;
  const ended = (as: RunState) =>
    count(({ state, created, finished }) => state === as && (finished ?? created) >= since);
  return {
    created: count(({ created }) => created >= since),
    waiting: count(({ state }) => state === 'pending'),
    running: count(({ state }) => state === 'running'),
    completed: ended('succeeded'),
    failed: ended('failed')
  };
}
