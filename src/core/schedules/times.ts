import { type ICron, matchesDay } from './cron';
import { DAY_MS, MINUTE_MS, offsetAt, offsetChanges } from './zone';

/** February 29 can be eight years away. */
const HORIZON_MS = 9 * 366 * DAY_MS;

/** Up to `count` times in (after, until] at which a clock of a fixed offset shows the cron. */
export function timesAtOffset(
  cron: ICron,
  offset: number,
  after: number,
  count: number,
  until = after + HORIZON_MS
): number[] {
  const east = offset * MINUTE_MS;
  const ofDay = cron.hours.flatMap(hour => cron.minutes.map(m => (hour * 60 + m) * MINUTE_MS));
  const times: number[] = [];
  let day = Math.floor((after + east) / DAY_MS) * DAY_MS;
  for (; times.length < count && day - east <= until; day += DAY_MS) {
    const date = new Date(day);
    if (matchesDay(cron, date.getUTCMonth() + 1, date.getUTCDate(), date.getUTCDay())) {
      const all = ofDay.map(time => day - east + time);
      times.push(...all.filter(time => time > after && time <= until));
    }
  }
  return times.slice(0, count);
}

/**
 * The next times at which the zone's clocks show the cron. So a time that they leave out is
 * skipped and one that they repeat counts twice, as it does for a CronJob.
 */
export function timesInZone(cron: ICron, zone: string, after: number, count: number): number[] {
  const times: number[] = [];
  const end = after + count * HORIZON_MS;
  for (let from = after; times.length < count && from < end;) {
    const found = timesAtOffset(cron, offsetAt(zone, from + 1), from, count - times.length);
    if (found.length === 0) {
      break;
    }
    const [change] = offsetChanges(zone, from + 1, found.at(-1)!);
    const until = Math.min(found.at(-1)!, (change?.time ?? Infinity) - 1);
    times.push(...found.filter(time => time <= until));
    from = until;
  }
  return times;
}
