import type { TranslationBundle } from '@jupyterlab/translation';
import type { RunState, RunSummary, StepState } from '../../contract/runs';
import { formatDuration } from '../../core/format';
import { isActive } from '../../core/runs/state';

export function stateLabel(trans: TranslationBundle, state: RunState | StepState): string {
  return {
    waiting: trans.__('Waiting'),
    reused: trans.__('Reused'),
    skipped: trans.__('Not run'),
    pending: trans.__('Pending'),
    running: trans.__('Running'),
    paused: trans.__('Paused'),
    succeeded: trans.__('Succeeded'),
    failed: trans.__('Failed'),
    cancelled: trans.__('Cancelled')
  }[state];
}

export function placeLabel(trans: TranslationBundle, { place }: RunSummary): string {
  return place.kind === 'local'
    ? trans.__('This machine')
    : trans.__('Cluster: %1', place.namespace);
}

/** Empty for a run that ended at an unknown time. */
export function durationLabel(
  { state, created, finished }: Pick<RunSummary, 'state' | 'created' | 'finished'>,
  now: number
): string {
  const end = finished ?? (isActive(state) ? now : null);
  return end ? formatDuration(end - created) : '';
}

export function timeLabel(time: number, now: number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date(now).toDateString();
  return isToday
    ? date.toLocaleTimeString([], { hour: 'numeric', minute: '2-digit' })
    : date.toLocaleDateString([], { month: 'short', day: 'numeric' });
}

/** How far a run of several steps has come. Empty for a run of one. */
export function stepsLabel(trans: TranslationBundle, { steps }: RunSummary): string {
  const reused = steps.filter(({ state }) => state === 'reused').length;
  const done = reused + steps.filter(({ state }) => state === 'succeeded').length;
  if (steps.length === 1) {
    return '';
  }
  return reused
    ? trans.__('%1 of %2 steps, %3 reused', done, steps.length, reused)
    : trans.__('%1 of %2 steps', done, steps.length);
}
