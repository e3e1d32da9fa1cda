import { timeOf } from '../pipelines/api';
import { parsePipelinesCron, range } from './cron';
import { timesAtOffset } from './times';
import { MINUTE_MS } from './zone';

interface IWindow {
  start_time?: string;
  end_time?: string;
}

/** When a recurring run fires, as the API of Kubeflow Pipelines has it. */
export interface ITrigger {
  cron_schedule?: IWindow & { cron?: string };
  periodic_schedule?: IWindow & { interval_second?: string };
}

const UNIT_SECONDS: Record<string, number> = { h: 3600, m: 60, s: 1 };

/** As a cron in Pipelines' own dialect. */
export function triggerText({ cron_schedule, periodic_schedule }: ITrigger): string | null {
  const seconds = periodic_schedule?.interval_second;
  return cron_schedule?.cron ?? (seconds ? `@every ${seconds}s` : null);
}

/** The next times of anybody's recurring run. An interval counts from `last`, its latest time. */
export function triggerTimes(
  trigger: ITrigger,
  { created, last }: { created: number; last: number | null },
  now: number,
  count: number
): number[] {
  const text = triggerText(trigger) ?? '';
  const window = trigger.cron_schedule ?? trigger.periodic_schedule;
  const [start, end] = [timeOf(window?.start_time), timeOf(window?.end_time) ?? Infinity];
  const after = Math.max(now, start ?? 0);
  const inWindow = (times: number[]) => times.filter(t => t > after && t <= end).slice(0, count);
  if (/^@every (\d+[hms])+$/.test(text)) {
    const parts = [...text.matchAll(/(\d+)([hms])/g)];
    const seconds = parts.reduce((sum, [, n, unit]) => sum + Number(n) * UNIT_SECONDS[unit], 0);
    const period = Math.max(seconds, 1) * 1000;
    const origin = last ?? start ?? created;
    const done = Math.max(0, Math.floor((after - origin) / period));
    return inWindow(range(1, count).map(n => origin + (done + n) * period));
  }
  const read = parsePipelinesCron(text);
  const minutes = read ? timesAtOffset(read.cron, 0, after - MINUTE_MS, count + 1) : [];
  return inWindow(minutes.flatMap(minute => read!.seconds.map(second => minute + second * 1000)));
}

/** Whether the trigger, read in UTC, has this time. An admin can give Pipelines another zone. */
export function firesInUtcAt(trigger: ITrigger, time: number): boolean {
  const read = parsePipelinesCron(trigger.cron_schedule?.cron ?? '');
  const minute = Math.floor(time / MINUTE_MS) * MINUTE_MS;
  return !read || timesAtOffset(read.cron, 0, minute - 1, 1, minute).length > 0;
}
