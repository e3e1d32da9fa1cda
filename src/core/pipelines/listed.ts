/** What Kubeflow Pipelines lists, in the contract's terms. */

import type {
  Experiment,
  PipelineRun,
  PipelineVersion,
  PublishedPipeline
} from '../../contract/pipelines';
import type { RunState } from '../../contract/runs';
import {
  type IKfpExperiment,
  type IKfpPipeline,
  type IKfpRun,
  type IKfpVersion,
  timeOf
} from './api';
import type { IEnding } from './argo';
import { declaredParameters } from './typed-values';

export function toExperiment(experiment: IKfpExperiment): Experiment {
  return {
    id: experiment.experiment_id,
    name: experiment.display_name ?? '',
    description: experiment.description ?? '',
    created: timeOf(experiment.created_at) ?? 0,
    lastRun: timeOf(experiment.last_run_created_at)
  };
}

export function toPipeline(pipeline: IKfpPipeline): PublishedPipeline {
  return {
    id: pipeline.pipeline_id,
    name: pipeline.display_name ?? pipeline.name ?? '',
    description: pipeline.description ?? '',
    created: timeOf(pipeline.created_at) ?? 0
  };
}

export function toVersion(version: IKfpVersion): PipelineVersion {
  return {
    ...toPipeline(version),
    id: version.pipeline_version_id,
    pipeline: version.pipeline_id,
    parameters: declaredParameters(version.pipeline_spec)
  };
}

/** `ending` is what a failed run's workflow adds, while that exists. */
export function toRun(
  run: IKfpRun,
  now: number,
  ending?: IEnding
): Omit<PipelineRun, 'run' | 'metrics'> {
  const state = ending?.wasTerminated ? 'cancelled' : stateOfRun(run);
  const created = timeOf(run.created_at) ?? 0;
  const finished = hasEnded(state) ? timeOf(run.finished_at) : null;
  const until = hasEnded(state) ? finished : now;
  return {
    id: run.run_id,
    name: run.display_name ?? '',
    state,
    reason:
      run.state === 'CANCELING'
        ? 'It is being stopped.'
        : (run.error?.message ?? ending?.reason ?? null),
    archived: run.storage_state === 'ARCHIVED',
    experiment: run.experiment_id ?? null,
    recurringRun: run.recurring_run_id ?? null,
    created,
    finished,
    duration: created && until ? Math.max(until - created, 0) : null
  };
}

export function hasEnded(state: RunState): boolean {
  return state === 'succeeded' || state === 'failed' || state === 'cancelled';
}

export function stateOfRun(run: IKfpRun): RunState {
  switch (run.state) {
    case 'SUCCEEDED':
    case 'SKIPPED':
      return 'succeeded';
    case 'FAILED':
      return wasTerminated(run) ? 'cancelled' : 'failed';
    case 'CANCELED':
      return 'cancelled';
    case 'RUNNING':
    case 'CANCELING':
      return 'running';
    case 'PAUSED':
      return 'paused';
    default:
      return 'pending';
  }
}

/** A terminated run ends as FAILED. Only the states since an earlier end count, as it may have been retried. */
function wasTerminated({ state_history: history = [] }: IKfpRun): boolean {
  const states = history.map(({ state }) => state);
  while (states.at(-1) === 'FAILED') {
    states.pop();
  }
  return states.slice(states.lastIndexOf('FAILED') + 1).includes('CANCELING');
}
