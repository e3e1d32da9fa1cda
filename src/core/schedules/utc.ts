import { SlipwayError } from '../../contract/errors';
import { groupBy } from '../group-by';
import { formatCron, type ICron, matchesDay, MONTH_LENGTHS, range } from './cron';
import { clockTime, DAY_MINUTES, DAY_MS } from './zone';

/** Each is a recurring run of its own. */
const MOST_EXPRESSIONS = 8;
const WEEK = range(0, 6);
/** A common year and a leap year. */
const YEARS = [2027, 2028];

type Dates = Pick<ICron, 'days' | 'months' | 'weekdays' | 'either'>;

/**
 * The crons that together fire in UTC exactly when this one does on a clock `offset` minutes east
 * of it, and never two at once. They have six fields, as Kubeflow Pipelines takes them.
 */
export function toUtc(cron: ICron, offset: number): string[] {
  const times = cron.hours.flatMap(hour => cron.minutes.map(minute => hour * 60 + minute - offset));
  const carried = groups(times, time => Math.floor(time / DAY_MINUTES)).map(some => {
    const carry = Math.floor(some[0] / DAY_MINUTES);
    return {
      times: some.map(time => time - carry * DAY_MINUTES),
      dates: shiftDates(cron, carry) ?? refuse('no cron can name that day', offset)
    };
  });
  const crons = groups(carried, ({ dates }) => JSON.stringify(dates)).flatMap(alike =>
    toGrids(alike.flatMap(part => part.times)).flatMap(grid =>
      alike[0].dates.map(dates => ({ ...grid, ...dates }))
    )
  );
  if (crons.length > MOST_EXPRESSIONS) {
    refuse(`it would take ${crons.length} recurring runs`, offset);
  }
  return crons.map(one => `0 ${formatCron(one)}`).sort();
}

function refuse(trouble: string, offset: number): never {
  const sameDay = offset > 0 ? `from ${clockTime(0, offset)} on` : `before ${clockTime(0, offset)}`;
  throw new SlipwayError(
    'invalid',
    `Kubeflow Pipelines keeps time in UTC, where this falls on the day ${offset > 0 ? 'before' : 'after'} and ${trouble}; choose a time ${sameDay}, other days, or the time zone UTC.`
  );
}

function groups<T>(items: T[], keyOf: (item: T) => string | number): T[][] {
  return [...groupBy(items, keyOf).values()];
}

/** Minutes of the day, as products of hours and minutes. */
function toGrids(times: number[]): Pick<ICron, 'hours' | 'minutes'>[] {
  const hourOf = (time: number) => Math.floor(time / 60);
  const minuteOf = (time: number) => time % 60;
  const distinct = (values: number[]) => [...new Set(values)].sort((a, b) => a - b);
  const cut = (rowOf: typeof hourOf, columnOf: typeof hourOf) =>
    groups(groups(times, rowOf), row => distinct(row.map(columnOf)).join()).map(rows => ({
      hours: distinct(rows.flat().map(hourOf)),
      minutes: distinct(rows.flat().map(minuteOf))
    }));
  const [byHour, byMinute] = [cut(hourOf, minuteOf), cut(minuteOf, hourOf)];
  return byMinute.length < byHour.length ? byMinute : byHour;
}

/** The cron's dates, `carry` days later. Null where no crons can say them. */
function shiftDates(cron: ICron, carry: number): Dates[] | null {
  const found: Dates[] = [];
  const lengthOf = (month: number) => MONTH_LENGTHS[month - 1];
  // Long months go first, so that a short one can join those that differ only in days it lacks.
  for (const month of range(1, 12).sort((a, b) => lengthOf(b) - lengthOf(a))) {
    const own = shiftMonth(cron, carry, month);
    if (!own) {
      return null;
    }
    if (own.days.length + own.weekdays.length === 0) {
      continue;
    }
    const meaning = ({ days, weekdays }: Dates) => {
      const present = days.filter(day => day <= lengthOf(month));
      return present.length === lengthOf(month) ? 'all' : `${present} ${weekdays}`;
    };
    const group = found.find(other => meaning(other) === meaning(own));
    if (group) {
      group.months = [...group.months, month].sort((a, b) => a - b);
    } else {
      found.push(own);
    }
  }
  return found.map(({ days, months, weekdays }) => ({
    months,
    days: days.length && weekdays.length < 7 ? days : range(1, 31),
    weekdays: weekdays.length ? weekdays : WEEK,
    either: days.length > 0 && weekdays.length > 0 && weekdays.length < 7
  }));
}

/** One month's share, as whole days and whole weekdays, of which either list may be empty. */
function shiftMonth(cron: ICron, carry: number, month: number): Dates | null {
  const cases = YEARS.flatMap(year =>
    range(1, new Date(Date.UTC(year, month, 0)).getUTCDate()).flatMap(day => {
      const local = new Date(Date.UTC(year, month - 1, day) - carry * DAY_MS);
      const [localMonth, localDay] = [local.getUTCMonth() + 1, local.getUTCDate()];
      return WEEK.map(weekday => ({
        day,
        weekday,
        fires: matchesDay(cron, localMonth, localDay, (weekday - carry + 7) % 7)
      }));
    })
  );
  const idle = cases.filter(({ fires }) => !fires);
  const days = range(1, MONTH_LENGTHS[month - 1]).filter(day => !idle.some(c => c.day === day));
  const weekdays = WEEK.filter(weekday => !idle.some(c => c.weekday === weekday));
  const isSaid = cases.every(c => !c.fires || days.includes(c.day) || weekdays.includes(c.weekday));
  return isSaid ? { days, months: [month], weekdays, either: true } : null;
}
