import { type ICron, parseCron } from './cron';

/** The timings that need no cron. `time` is HH:MM, and Sunday is 0. */
export type Preset =
  | { every: 'hour'; minute: number }
  | { every: 'day'; time: string }
  | { every: 'week'; time: string; weekdays: number[] };

export function presetToCron(preset: Preset): string {
  if (preset.every === 'hour') {
    return `${preset.minute} * * * *`;
  }
  const [hour, minute] = preset.time.split(':').map(Number);
  const weekdays = preset.every === 'week' ? [...preset.weekdays].sort().join() : '*';
  return `${minute} ${hour} * * ${weekdays}`;
}

/** Null for a cron that no preset says. A CronJob that was edited may have one that is not read here. */
export function cronToPreset(text: string): Preset | null {
  let cron: ICron;
  try {
    cron = parseCron(text);
  } catch {
    return null;
  }
  const { minutes, hours, days, months, weekdays } = cron;
  if (minutes.length > 1 || days.length < 31 || months.length < 12) {
    return null;
  }
  if (hours.length > 1) {
    return hours.length === 24 && weekdays.length === 7
      ? { every: 'hour', minute: minutes[0] }
      : null;
  }
  const time = [hours[0], minutes[0]].map(value => String(value).padStart(2, '0')).join(':');
  return weekdays.length === 7 ? { every: 'day', time } : { every: 'week', time, weekdays };
}
