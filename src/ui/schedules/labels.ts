import type { TranslationBundle } from '@jupyterlab/translation';
import type { ClockChange, Schedule, ScheduleEngine } from '../../contract/schedules';
import { cronToPreset } from '../../core/schedules/presets';

export function browserZone(): string {
  return new Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** On the 24-hour clock, as a cron is. */
const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;

export function momentLabel(time: number, timeZone: string): string {
  const isFar = Math.abs(time - Date.now()) > 300 * 86_400_000;
  const date = { weekday: 'short', day: 'numeric', month: 'short' } as const;
  const year = isFar ? 'numeric' : undefined;
  return new Date(time).toLocaleString([], { ...date, year, ...CLOCK, timeZone });
}

/** Sunday is 0. */
export function weekdayLabel(weekday: number): string {
  const day = new Date(Date.UTC(2023, 0, 1 + weekday));
  return day.toLocaleDateString([], { weekday: 'short', timeZone: 'UTC' });
}

export function engineLabel(trans: TranslationBundle, engine: ScheduleEngine): string {
  return engine === 'jobs' ? trans.__('A CronJob') : trans.__('Kubeflow Pipelines');
}

/** With its zone, where that is not the browser's. */
export function timingLabel(trans: TranslationBundle, { own, expressions }: Schedule): string {
  if (!own) {
    return expressions.join('; ') || trans.__('Once');
  }
  const preset = cronToPreset(own.cron);
  const when = !preset
    ? own.cron
    : preset.every === 'hour'
      ? trans.__('Hourly at minute %1', preset.minute)
      : preset.every === 'day'
        ? trans.__('Daily at %1', preset.time)
        : trans.__('%1 at %2', preset.weekdays.map(weekdayLabel).join(', '), preset.time);
  return own.zone === browserZone() ? when : `${when} (${own.zone})`;
}

function spanLabel(trans: TranslationBundle, minutes: number): string {
  const length = Math.abs(minutes);
  return length % 60
    ? trans._n('%1 minute', '%1 minutes', length)
    : trans._n('%1 hour', '%1 hours', length / 60);
}

export function driftLabel(trans: TranslationBundle, drift: number): string {
  return drift > 0
    ? trans.__('The clocks changed: it runs %1 late.', spanLabel(trans, drift))
    : trans.__('The clocks changed: it runs %1 early.', spanLabel(trans, drift));
}

/** Empty where the change does nothing to the schedule. */
export function clockChangeLabel(
  trans: TranslationBundle,
  { time, minutes, effect, run, chosen }: ClockChange,
  timeZone: string
): string {
  const date = (at: number) => new Date(at).toLocaleDateString([], { dateStyle: 'long', timeZone });
  const clock = (at: number) => new Date(at).toLocaleTimeString([], { ...CLOCK, timeZone });
  const change =
    minutes > 0
      ? trans.__('On %1 the clocks go forward %2.', date(time), spanLabel(trans, minutes))
      : trans.__('On %1 the clocks go back %2.', date(time), spanLabel(trans, minutes));
  switch (effect) {
    case 'none':
      return '';
    case 'drifts':
      return `${change} ${trans.__('From %1 it runs at %2 instead of %3.', date(run!), clock(run!), chosen)}`;
    case 'returns':
      return `${change} ${trans.__('From %1 it runs at %2 again.', date(run!), chosen)}`;
    case 'skips':
      return `${change} ${trans.__('There is no %1 that day, so that run is skipped.', chosen)}`;
    case 'repeats':
      return `${change} ${trans.__('%1 comes twice that day, and so does that run.', chosen)}`;
  }
}
