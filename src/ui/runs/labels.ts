import type { TranslationBundle } from '@jupyterlab/translation';
import type { RunDetail, RunState, RunSummary, StepState } from '../../contract/runs';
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

export function burstLabel(trans: TranslationBundle, target: string): string {
  return trans.__('on %1', target);
}

/** Where its records are kept, and its steps run unless they burst. */
export function homeLabel(trans: TranslationBundle, { place }: Pick<RunSummary, 'place'>): string {
  return place.kind === 'local'
    ? trans.__('This machine')
    : trans.__('Cluster: %1', place.namespace);
}

function soleBurst({ steps }: RunSummary): string | undefined {
  return steps.every(({ burst }) => burst === steps[0].burst) ? steps[0]?.burst : undefined;
}

export function placeLabel(trans: TranslationBundle, run: RunSummary): string {
  const burst = soleBurst(run);
  return burst ? trans.__('Burst: %1', burst) : homeLabel(trans, run);
}

/** The steps that run elsewhere than `placeLabel` says, by target. */
export function burstStepsLabel(trans: TranslationBundle, run: RunSummary): string {
  const targets = new Set(soleBurst(run) ? [] : run.steps.flatMap(({ burst }) => burst ?? []));
  const on = (target: string) => run.steps.filter(step => step.burst === target);
  return [...targets]
    .map(target =>
      on(target).length === 1
        ? trans.__('%1 on %2', on(target)[0].name, target)
        : trans._n('%1 step on %2', '%1 steps on %2', on(target).length, target)
    )
    .join(', ');
}

/** Whether the step that the details are about has pods, and so sizes and a cost. */
export function hasPods({ place, placement, compute }: RunDetail): boolean {
  return place.kind === 'cluster' || Boolean(placement ?? compute.burst);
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
