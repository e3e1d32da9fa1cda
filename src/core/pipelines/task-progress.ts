/** How far a task of Pipelines has come, by ML Metadata's record or by Argo's nodes. */

import type { PipelineStep } from '../../contract/pipelines';
import type { RunState, StepState } from '../../contract/runs';
import { type IKfpNode, timeOf } from './api';
import { hasEnded } from './listed';
import type { IMetadataExecution } from './metadata';

type Progress = Pick<PipelineStep, 'state' | 'started' | 'finished'>;

export function fromExecution({
  state,
  created,
  updated,
  properties
}: IMetadataExecution): Progress {
  const ended = (end: StepState) => ({ state: end, started: created, finished: updated });
  switch (state) {
    case 'COMPLETE':
      return ended('succeeded');
    case 'CACHED':
      return ended('reused');
    case 'FAILED':
      return ended('failed');
    case 'CANCELED':
      return { state: 'skipped', started: null, finished: null };
    default:
      // It reads RUNNING from its driver on; only the step's own pod writes its name.
      return {
        state: properties.pod_name ? 'running' : 'pending',
        started: created,
        finished: null
      };
  }
}

export function fromNodes(own: IKfpNode[], driver: IKfpNode[]): Progress {
  const nodes = [...driver, ...own];
  const any = (...states: string[]) => nodes.some(node => states.includes(node.state ?? ''));
  const ran = own.filter(node => node.state && node.state !== 'SKIPPED');
  const state = any('FAILED')
    ? 'failed'
    : any('RUNNING', 'PENDING')
      ? ran.length
        ? 'running'
        : 'pending'
      : ran.length
        ? 'succeeded'
        : own.length
          ? 'skipped'
          : any('SUCCEEDED')
            ? 'pending'
            : 'waiting';
  const times = (field: 'start_time' | 'end_time') =>
    nodes.flatMap(node => timeOf(node[field]) ?? []);
  const [starts, ends] = [times('start_time'), times('end_time')];
  const isOver = state === 'failed' || state === 'succeeded';
  return {
    state,
    started:
      starts.length && state !== 'skipped' && state !== 'waiting' ? Math.min(...starts) : null,
    finished: ends.length && isOver ? Math.max(...ends) : null
  };
}

/** Clocks of nodes differ a little, and Pipelines notes a stop some moments late. */
const STOP_SLACK_MS = 5000;

/** What a step's last recorded state means, given how the run ended. */
export function settle(
  step: StepState,
  finished: number | null,
  run: RunState,
  stopped: number | null
): StepState | null {
  if (step === 'failed' && run === 'cancelled') {
    return stopped && finished && finished < stopped - STOP_SLACK_MS ? 'failed' : 'cancelled';
  }
  if (!hasEnded(run) || !['waiting', 'pending', 'running'].includes(step)) {
    return step;
  }
  return step === 'waiting' ? 'skipped' : run === 'succeeded' ? null : (run as StepState);
}
