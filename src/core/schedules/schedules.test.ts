import { Cron } from 'croner';
import { describe, expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { formatCron, parseCron } from './cron';
import { forecast } from './forecast';
import { cronToPreset, type Preset, presetToCron } from './presets';
import { timesAtOffset, timesInZone } from './times';
import { firesInUtcAt, triggerTimes } from './triggers';
import { toUtc } from './utc';
import { checkZone, DAY_MS, MINUTE_MS, offsetAt } from './zone';

const at = (text: string) => Date.parse(`${text}Z`);
const shown = (times: number[]) => times.map(time => new Date(time).toISOString().slice(0, 16));
const WINTER = at('2027-01-15T12:00');

describe('reading a cron', () => {
  test.each([
    ['30 6 * * mon-fri', '30 6 * * 1-5'],
    [' */20\t0-12/6 1,15 JAN,jul-Sep * ', '0,20,40 0,6,12 1,15 1,7-9 *'],
    ['0 0 * * 7', '0 0 * * 0'],
    ['0 0 * * 5-7', '0 0 * * 0,5-6'],
    ['0 0 * * sat-sun', '0 0 * * 0,6'],
    ['10/25 0 ? * */3', '10,35 0 * * 0,3,6'],
    ['0 0 1-31 * 1', '0 0 * * *'],
    ['@Weekly', '0 0 * * 0']
  ])('%s is %s', (typed, plain) => expect(formatCron(parseCron(typed))).toBe(plain));

  test.each([
    ['', 'is empty'],
    ['0 6 * *', 'has 4 of its five fields'],
    ['0 0 6 * * *', 'has six fields; leave out the seconds'],
    ['0 0 6 * * * 2030', 'has 7 fields'],
    ['CRON_TZ=UTC 0 6 * * *', 'names a time zone'],
    ['@reboot', 'no time of the clock'],
    ['60 * * * *', '"60" is no minute; use 0 to 59'],
    ['0 24 * * *', '"24" is no hour'],
    ['0 0 L * *', '"L" is no day of the month'],
    ['0 0 0 * *', 'use 1 to 31'],
    ['0 0 * * mon#2', 'no day of the week; use 0 to 7 or a name such as mon'],
    ['0,,5 * * * *', '"" is no minute'],
    ['0 22-2 * * *', 'write it as 22-23,0-2'],
    ['*/0 * * * *', 'use 1 to 60'],
    ['*/90 * * * *', 'counting starts anew after 59'],
    ['0 0 30 2 *', 'never fires'],
    ['0 0 31 apr,jun *', 'none of its months has a day 31']
  ])('"%s" is refused', (typed, reason) => expect(() => parseCron(typed)).toThrow(reason));

  test('with both day fields given, either one counts', () => {
    expect(shown(timesAtOffset(parseCron('0 0 20 * fri'), 0, WINTER, 3))).toEqual([
      '2027-01-20T00:00',
      '2027-01-22T00:00',
      '2027-01-29T00:00'
    ]);
    expect(timesAtOffset(parseCron('0 0 30 2 mon'), 0, WINTER, 1)).toEqual([
      at('2027-02-01T00:00')
    ]);
  });

  test('a zone is an IANA name, spelt as Kubernetes needs it', () => {
    expect(['europe/berlin', 'Asia/Kolkata', 'utc'].map(checkZone)).toEqual([
      'Europe/Berlin',
      'Asia/Kolkata',
      'UTC'
    ]);
    for (const wrong of ['', 'Mars/Olympus', '+01:00', 'BST', 'Local']) {
      expect(() => checkZone(wrong)).toThrow('is not a time zone');
    }
  });

  test.each<[Preset, string]>([
    [{ every: 'hour', minute: 15 }, '15 * * * *'],
    [{ every: 'day', time: '06:05' }, '5 6 * * *'],
    [{ every: 'week', time: '23:00', weekdays: [0, 3] }, '0 23 * * 0,3']
  ])('a preset and its cron lead to each other: %j', (preset, cron) => {
    expect([presetToCron(preset), cronToPreset(cron)]).toEqual([cron, preset]);
  });

  test('other crons have no preset', () => {
    for (const cron of ['0 6,18 * * *', '0 * * * 1', '0 6 1 * *', '@every 1h']) {
      expect(cronToPreset(cron)).toBeNull();
    }
  });
});

const field = (least: number, most: number, stars: number) => {
  const value = fc.integer({ min: least, max: most });
  const span = fc.tuple(value, value).map(pair => pair.sort((a, b) => a - b).join('-'));
  const step = fc.integer({ min: 2, max: most - least });
  const item = fc.oneof(
    value,
    span,
    fc.tuple(span, step).map(pair => pair.join('/'))
  );
  return fc.oneof(
    { weight: stars, arbitrary: fc.constant('*') },
    { weight: 4, arbitrary: fc.array(item, { minLength: 1, maxLength: 2 }).map(String) }
  );
};
const crons = fc
  .tuple(field(0, 59, 0), field(0, 23, 1), field(1, 31, 4), field(1, 12, 8), field(0, 6, 4))
  .map(words => words.join(' '))
  .filter(text => attempt(() => parseCron(text)));
const moments = fc.integer({ min: at('2027-01-01T00:00'), max: at('2033-01-01T00:00') });

function attempt<T>(work: () => T): T | null {
  try {
    return work();
  } catch {
    return null;
  }
}

describe('converting to UTC', () => {
  test.each([
    ['0 6 * * *', 60, ['0 0 5 * * *']],
    ['30 0 * * mon', 120, ['0 30 22 * * 0']],
    ['0 20 * * fri,sat', -300, ['0 0 1 * * 0,6']],
    ['0 * * * *', 345, ['0 15 * * * *']],
    ['0,30 9 * * *', 330, ['0 0 4 * * *', '0 30 3 * * *']],
    ['0 * * * 1-5', 60, ['0 0 0-22 * * 1-5', '0 0 23 * * 0-4']],
    ['0 3 15 * *', 540, ['0 0 18 14 * *']],
    ['0 0 1 jan,jul *', 60, ['0 0 23 30 6 *', '0 0 23 31 12 *']],
    ['0 23 31 * *', -480, ['0 0 7 1 1-2,4,6,8-9,11 *']]
  ])('%s at offset %i', (cron, offset, expressions) => {
    expect(toUtc(parseCron(cron), offset)).toEqual(expressions);
  });

  test.each([
    // The day before March 1 is not the same in every year.
    ['0 0 1 * *', 60, 'the day before and no cron can name that day; choose a time from 01:00 on'],
    ['0 22 28 * *', -300, 'choose a time before 19:00'],
    // A Monday in June can be the evening of May 31.
    ['0 1 * jun mon', 330, 'from 05:30 on']
  ])('%s at offset %i is refused with the fix', (cron, offset, reason) => {
    expect(() => toUtc(parseCron(cron), offset)).toThrow(reason);
  });

  test('the expressions fire once at each of the moments of the original, as croner reads both', () => {
    const offsets = fc.constantFrom(-720, -570, -480, -210, 0, 60, 330, 345, 540, 765, 840);
    // Croner, given a clock without changes, is the independent judge.
    const judged = (text: string, from: number, count: number) =>
      new Cron(text, { utcOffset: 0 }).nextRuns(count, new Date(from)).map(Number);
    let converted = 0;
    fc.assert(
      fc.property(crons, offsets, moments, (text, offset, now) => {
        const expressions = attempt(() => toUtc(parseCron(text), offset));
        fc.pre(expressions !== null);
        converted += Number(expressions!.length > 1);
        const east = offset * MINUTE_MS;
        const wanted = judged(text, now + east, 40).map(time => time - east);
        const fired = expressions!.flatMap(one => judged(one, now, 40)).sort((a, b) => a - b);
        expect(fired.slice(0, 40)).toEqual(wanted);
      })
    );
    expect(converted).toBeGreaterThan(20);
  });

  test('and on every day of eight years, as Pipelines reads them', () => {
    const sparse = fc.tuple(crons, fc.constantFrom('10 0', '50 23', '0 2,21'));
    fc.assert(
      fc.property(sparse, fc.constantFrom(-600, -210, 60, 345, 780), ([whole, clock], offset) => {
        const cron = parseCron(whole.replace(/^\S+ \S+/, clock));
        const expressions = attempt(() => toUtc(cron, offset));
        fc.pre(expressions !== null);
        const end_time = new Date(WINTER + 8 * 365 * DAY_MS).toISOString();
        const fired = expressions!.flatMap(one =>
          triggerTimes(
            { cron_schedule: { cron: one, end_time } },
            { created: 0, last: null },
            WINTER,
            1e4
          )
        );
        const wanted = timesAtOffset(cron, offset, WINTER, Infinity, Date.parse(end_time));
        expect(fired.sort((a, b) => a - b).join()).toBe(wanted.join());
      })
    );
  });

  test('a timing whose days are the same in UTC is never refused', () => {
    fc.assert(
      fc.property(crons, fc.constantFrom(-480, -210, 0, 345, 540), (whole, offset) => {
        const cron = parseCron(whole.replace(/^\S+ \S+/, '20 12'));
        expect(toUtc(cron, offset)).toHaveLength(1);
      })
    );
  });
});

describe('when the clocks change', () => {
  const berlin = (cron: string) => ({ cron, zone: 'Europe/Berlin' });
  const [SPRING, AUTUMN] = [at('2027-03-28T01:00'), at('2027-10-31T01:00')];

  test('Pipelines drifts, and comes back', () => {
    const { next, clockChanges, drift } = forecast(
      berlin('0 6 * * *'),
      'pipelines',
      SPRING - 2 * DAY_MS
    );
    expect(shown(next.slice(1, 3))).toEqual(['2027-03-27T05:00', '2027-03-28T05:00']);
    expect(drift).toBe(0);
    expect(clockChanges.slice(0, 2)).toEqual([
      { time: SPRING, minutes: 60, effect: 'drifts', run: at('2027-03-28T05:00'), chosen: '06:00' },
      {
        time: AUTUMN,
        minutes: -60,
        effect: 'returns',
        run: at('2027-10-31T05:00'),
        chosen: '06:00'
      }
    ]);
  });

  test('a schedule of the winter is an hour late in the summer, unless it is hourly', () => {
    const drift = (cron: string) => forecast(berlin(cron), 'pipelines', SPRING + DAY_MS, 60).drift;
    expect(['0 6 * * *', '0 * * * mon', '5 * * * *'].map(drift)).toEqual([60, 60, 0]);
    const halfHour = { cron: '5 * * * *', zone: 'Australia/Lord_Howe' };
    expect(forecast(halfHour, 'pipelines', WINTER).clockChanges[0]).toMatchObject({
      minutes: -30,
      effect: 'drifts'
    });
  });

  test('a CronJob follows them, skipping and repeating as they do', () => {
    const effects = (cron: string) =>
      forecast(berlin(cron), 'jobs', WINTER).clockChanges.map(({ effect }) => effect);
    expect(['0 6 * * *', '30 2 * * *', '30 * * * *'].map(effects)).toEqual([
      ['none', 'none'],
      ['skips', 'repeats'],
      ['none', 'none']
    ]);
    const around = (time: number) =>
      shown(forecast(berlin('30 2 * * *'), 'jobs', time - DAY_MS).next);
    expect(around(SPRING).slice(0, 2)).toEqual(['2027-03-27T01:30', '2027-03-29T00:30']);
    expect(around(AUTUMN).slice(0, 2)).toEqual(['2027-10-31T00:30', '2027-10-31T01:30']);
  });

  test('a zone that keeps its clocks has nothing to say', () => {
    const timing = { cron: '0 6 * * *', zone: 'Asia/Kathmandu' };
    expect(forecast(timing, 'pipelines', WINTER)).toMatchObject({
      clockChanges: [],
      expressions: ['0 15 0 * * *']
    });
  });

  test('the times in a zone are just those at which its clocks show the cron', () => {
    const changes = fc.constantFrom<[string, string]>(
      ['Europe/Berlin', '2027-03-28'],
      ['America/St_Johns', '2027-11-07'],
      ['America/Santiago', '2027-09-05'],
      ['Australia/Lord_Howe', '2027-04-04'],
      ['Pacific/Chatham', '2027-09-26']
    );
    fc.assert(
      fc.property(
        changes,
        field(0, 23, 1),
        fc.constantFrom('0', '15,45'),
        ([zone, day], hours, minutes) => {
          const cron = parseCron(`${minutes} ${hours} * * *`);
          const from = at(`${day}T00:00`) - DAY_MS;
          const quarters = Array.from({ length: 192 }, (_, n) => from + (n + 1) * 15 * MINUTE_MS);
          const wanted = quarters.filter(time => {
            const clock = new Date(time + offsetAt(zone, time) * MINUTE_MS);
            return (
              cron.hours.includes(clock.getUTCHours()) &&
              cron.minutes.includes(clock.getUTCMinutes())
            );
          });
          expect(timesInZone(cron, zone, from, wanted.length)).toEqual(wanted);
        }
      )
    );
  });
});

describe("other people's triggers", () => {
  const next = (trigger: object, last: number | null = null) =>
    triggerTimes(trigger, { created: WINTER - 90_000, last }, WINTER, 2).map(
      t => (t - WINTER) / 1000
    );

  test('seconds come first, even of five fields', () => {
    expect(next({ cron_schedule: { cron: '*/20 * * * * *' } })).toEqual([20, 40]);
    expect(next({ cron_schedule: { cron: '0 6 * * *' } })).toEqual([360, 3960]);
  });

  test('a star with a step narrows the other day field', () => {
    const [first] = next({ cron_schedule: { cron: '0 0 12 */2 * mon' } });
    expect(shown([WINTER + first * 1000])).toEqual(['2027-01-25T12:00']);
  });

  test('an interval counts from the last run, and a window bounds it', () => {
    expect(next({ periodic_schedule: { interval_second: '60' } })).toEqual([30, 90]);
    expect(next({ cron_schedule: { cron: '@every 1h30m' } }, WINTER - 1000)).toEqual([5399, 10799]);
    const window = { start_time: '2027-01-15T13:30:00Z', end_time: '2027-01-15T14:30:00Z' };
    expect(next({ cron_schedule: { cron: '@hourly', ...window } })).toEqual([7200]);
    expect([next({}), next({ cron_schedule: { cron: 'soon' } })]).toEqual([[], []]);
  });

  test('a run at another hour shows that Pipelines is not on UTC', () => {
    const trigger = { cron_schedule: { cron: '0 0 12 * * *' } };
    expect([WINTER, WINTER + 3_600_000].map(time => firesInUtcAt(trigger, time))).toEqual([
      true,
      false
    ]);
  });
});
