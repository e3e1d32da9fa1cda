import type { TranslationBundle } from '@jupyterlab/translation';
import type { Algorithm, Dimension, Trial, Tuning } from '../../contract/tuning';
import { typedForm } from '../../core/plan/parameters';
import { numberLabel } from '../charts/labels';
import type { MarkKind } from '../common/mark';
import type { ReadList } from '../managed/hooks';

const DIGITS = 6;

export const readTunings: ReadList<Tuning> = client => client.call('tunings', {});

export const TRIAL_MARKS: Record<Trial['state'], MarkKind> = {
  pending: 'pending',
  running: 'running',
  succeeded: 'succeeded',
  failed: 'failed',
  stopped: 'skipped',
  killed: 'cancelled',
  unmeasured: 'warning'
};

export function trialLabel(trans: TranslationBundle, state: Trial['state']): string {
  return {
    pending: trans.__('Pending'),
    running: trans.__('Running'),
    succeeded: trans.__('Succeeded'),
    failed: trans.__('Failed'),
    stopped: trans.__('Stopped early'),
    killed: trans.__('Killed'),
    unmeasured: trans.__('No metric')
  }[state];
}

export function algorithmLabel(trans: TranslationBundle, algorithm: string): string {
  const labels: Record<Algorithm, string> = {
    random: trans.__('Random search'),
    grid: trans.__('Grid search'),
    tpe: trans.__('TPE'),
    'multivariate-tpe': trans.__('Multivariate TPE'),
    bayesianoptimization: trans.__('Bayesian optimisation'),
    cmaes: trans.__('CMA-ES'),
    sobol: trans.__('Sobol sequence')
  };
  return Object.hasOwn(labels, algorithm) ? labels[algorithm as Algorithm] : algorithm;
}

export function goalLabel(trans: TranslationBundle, { goal, metric }: Tuning): string {
  return goal === 'minimize' ? trans.__('Lowest %1', metric) : trans.__('Highest %1', metric);
}

export function progressLabel(trans: TranslationBundle, { ended, failed, most }: Tuning): string {
  const count =
    most === null
      ? trans._n('%1 trial', '%1 trials', ended)
      : trans._n('%2 of %1 trial', '%2 of %1 trials', most, ended);
  return failed ? trans.__('%1, %2 failed', count, failed) : count;
}

export function readingLabel(reading: Trial['objective'] | undefined): string {
  return typeof reading === 'number' ? numberLabel(reading, DIGITS) : (reading ?? '–');
}

/** A drawn number has seventeen digits. */
export function valueLabel(json: string | undefined): string {
  return json && /^-?\d+\.\d{7}/.test(json)
    ? numberLabel(Number(json), DIGITS)
    : typedForm(json ?? '–');
}

export function dimensionLabel(trans: TranslationBundle, { range, values }: Dimension): string {
  if (!range) {
    return values.map(typedForm).join(', ');
  }
  const parts = [
    trans.__('%1 to %2', range.min, range.max),
    range.step && trans.__('in steps of %1', range.step),
    range.isLog && trans.__('on a log scale')
  ];
  return parts.filter(Boolean).join(', ');
}
