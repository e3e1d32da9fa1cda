import { SlipwayError } from '../../contract/errors';

export const MINUTE_MS = 60_000;
export const DAY_MINUTES = 24 * 60;
export const DAY_MS = DAY_MINUTES * MINUTE_MS;
/** No zone changes its clocks twice within this time. */
const STRIDE_MS = 7 * DAY_MS;

const formats = new Map<string, Intl.DateTimeFormat>();

function formatOf(timeZone: string): Intl.DateTimeFormat {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  formats.set(timeZone, format);
  return format;
}

/** The zone's name as Kubernetes needs it spelt, or a refusal. */
export function checkZone(typed: string): string {
  try {
    // Intl also takes offsets and abbreviations, such as BST for Bangladesh.
    if (/^[a-z]+\/[\w/+-]+$|^(utc|gmt)$/i.test(typed)) {
      const { timeZone } = formatOf(typed).resolvedOptions();
      // It also replaces some present names, such as Asia/Kolkata, with older ones.
      const isOtherName =
        timeZone.toLowerCase() !== typed.toLowerCase() && /^([A-Z][a-z]+[/_]?)+$/.test(typed);
      return isOtherName ? typed : timeZone;
    }
  } catch {
    // Refused below.
  }
  throw new SlipwayError(
    'invalid',
    `"${typed}" is not a time zone; use a name such as Europe/Berlin, America/New_York or UTC.`
  );
}

/** In minutes east of UTC. */
export function offsetAt(zone: string, time: number): number {
  const [, sign, hours, minutes] = /GMT([+-])(\d+):(\d+)/.exec(formatOf(zone).format(time)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours ?? 0) * 60 + Number(minutes ?? 0));
}

export interface IOffsetChange {
  time: number;
  before: number;
  after: number;
}

/** The changes of the zone's clocks after `from`, as far as `until` at least. */
export function* offsetChanges(
  zone: string,
  from: number,
  until: number
): Generator<IOffsetChange> {
  let early = Math.floor(from / MINUTE_MS) * MINUTE_MS;
  let before = offsetAt(zone, early);
  while (early < until) {
    let late = early + STRIDE_MS;
    const after = offsetAt(zone, late);
    if (after !== before) {
      while (late - early > MINUTE_MS) {
        const middle = early + Math.floor((late - early) / 2 / MINUTE_MS) * MINUTE_MS;
        [early, late] = offsetAt(zone, middle) === before ? [middle, late] : [early, middle];
      }
      yield { time: late, before, after };
    }
    [early, before] = [late, after];
  }
}

/** HH:MM on a clock that is `offset` minutes east of UTC. */
export function clockTime(time: number, offset: number): string {
  return new Date(time + offset * MINUTE_MS).toISOString().slice(11, 16);
}
