import type { ClockChange, Forecast, ScheduleEngine, Timing } from '../../contract/schedules';
import { formatCron, type ICron, parseCron } from './cron';
import { timesAtOffset, timesInZone } from './times';
import { toUtc } from './utc';
import {
  checkZone,
  clockTime,
  DAY_MS,
  type IOffsetChange,
  MINUTE_MS,
  offsetAt,
  offsetChanges
} from './zone';

export const NEXT_TIMES = 5;
const YEAR_MS = 366 * DAY_MS;

/**
 * When an engine will really run a timing, or a refusal. Pipelines stays on the clock that the
 * zone had when the timing was converted, whose `offset` is by default the present one.
 */
export function forecast(
  timing: Timing,
  engine: ScheduleEngine,
  now: number,
  offset?: number
): Forecast {
  const cron = parseCron(timing.cron);
  const zone = checkZone(timing.zone);
  const changes = [...offsetChanges(zone, now, now + YEAR_MS)].filter(c => c.time <= now + YEAR_MS);
  if (engine === 'jobs') {
    return {
      next: timesInZone(cron, zone, now, NEXT_TIMES),
      clockChanges: changes.map(change => onTheClocks(cron, zone, change)),
      drift: 0,
      expressions: [formatCron(cron)]
    };
  }
  const kept = offset ?? offsetAt(zone, now);
  return {
    next: timesAtOffset(cron, kept, now, NEXT_TIMES),
    clockChanges: changes.map(change => atFixedOffset(cron, zone, kept, change)),
    drift: driftOf(cron, kept, offsetAt(zone, now)),
    expressions: toUtc(cron, kept)
  };
}

/** Zero where the other clock shows the cron at the same moments, as it does an hourly one. */
function driftOf(cron: ICron, kept: number, actual: number): number {
  const isDaily = cron.days.length + cron.months.length + cron.weekdays.length === 31 + 12 + 7;
  const day = (offset: number) => timesAtOffset(cron, offset, 0, Infinity, DAY_MS).join();
  return isDaily && day(kept) === day(actual) ? 0 : actual - kept;
}

function unaffected({ time, before, after }: IOffsetChange): ClockChange {
  return { time, minutes: after - before, effect: 'none', run: null, chosen: null };
}

function atFixedOffset(
  cron: ICron,
  zone: string,
  kept: number,
  change: IOffsetChange
): ClockChange {
  const [was, is] = [change.before, change.after].map(actual => driftOf(cron, kept, actual));
  const [run] = timesAtOffset(cron, kept, change.time - 1, 1);
  // A yearly run may not come before the clocks change again.
  return was === is || offsetAt(zone, run) !== change.after
    ? unaffected(change)
    : {
        ...unaffected(change),
        effect: is ? 'drifts' : 'returns',
        run,
        chosen: clockTime(run, kept)
      };
}

function onTheClocks(cron: ICron, zone: string, change: IOffsetChange): ClockChange {
  const { time, before, after } = change;
  const until = time + Math.abs(after - before) * MINUTE_MS - 1;
  // The times that are left out are those of the old clock; the repeated ones, of the new.
  const offset = Math.min(before, after);
  const hit = timesAtOffset(cron, offset, time - 1, 1, until).at(0);
  if (hit === undefined || !driftOf(cron, before, after)) {
    return unaffected(change);
  }
  return {
    ...unaffected(change),
    effect: after > before ? 'skips' : 'repeats',
    run: timesInZone(cron, zone, time - 1, 1).at(0) ?? null,
    chosen: clockTime(hit, offset)
  };
}
