import { SlipwayError } from '../../contract/errors';

/** The values that each field allows, ascending. Months count from 1, and Sunday is 0. */
export interface ICron {
  minutes: number[];
  hours: number[];
  days: number[];
  months: number[];
  weekdays: number[];
  /** Whether a day counts if it is among `days` or `weekdays`, rather than among both. */
  either: boolean;
}

interface IField {
  title: string;
  least: number;
  most: number;
  names?: string[];
}

const SECOND: IField = { title: 'second', least: 0, most: 59 };
const MINUTE: IField = { title: 'minute', least: 0, most: 59 };
const HOUR: IField = { title: 'hour', least: 0, most: 23 };
const DAY: IField = { title: 'day of the month', least: 1, most: 31 };
const MONTH: IField = {
  title: 'month',
  least: 1,
  most: 12,
  names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ')
};
const WEEKDAY: IField = {
  title: 'day of the week',
  least: 0,
  most: 6,
  names: 'sun mon tue wed thu fri sat'.split(' ')
};

const SHORTHANDS = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *']
]);
const FIELDS = 'minute, hour, day of the month, month and day of the week';
/** In a leap year. */
export const MONTH_LENGTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

export function range(least: number, most: number): number[] {
  return Array.from({ length: most - least + 1 }, (_, at) => least + at);
}

function refuse(message: string): never {
  throw new SlipwayError('invalid', message);
}

/** Read an ordinary cron of five fields, or refuse it in one sentence. */
export function parseCron(typed: string): ICron {
  const text = typed.trim();
  if (/^(CRON_)?TZ=/i.test(text)) {
    refuse('The cron names a time zone; leave that out, and choose the zone beside it.');
  }
  if (text.startsWith('@') && !SHORTHANDS.has(text.toLowerCase())) {
    refuse(`"${text}" is no time of the clock; use @hourly, @daily, @weekly, or five fields.`);
  }
  const words = (SHORTHANDS.get(text.toLowerCase()) ?? text).split(/\s+/).filter(Boolean);
  if (words.length === 6) {
    refuse(`The cron has six fields; leave out the seconds or the year, and give ${FIELDS}.`);
  }
  if (words.length !== 5) {
    const has = words.length ? `has ${words.length} of its five fields` : 'is empty';
    refuse(
      `The cron ${words.length > 5 ? `has ${words.length} fields` : has}; give ${FIELDS}, such as "30 6 * * mon-fri".`
    );
  }
  const cron = fromWords(words, word => /^[*?](\/1)?$/.test(word));
  if (!cron.either && !cron.months.some(month => cron.days[0] <= MONTH_LENGTHS[month - 1])) {
    refuse(
      `The cron never fires, because none of its months has a day ${cron.days[0]}; choose another day or month.`
    );
  }
  return cron;
}

/**
 * Read a cron as Kubeflow Pipelines does: seconds come first, the day of the week may be missing,
 * and a day field with any star in it narrows the other. Null for what it cannot say.
 */
export function parsePipelinesCron(text: string): { cron: ICron; seconds: number[] } | null {
  const shorthand = SHORTHANDS.get(text.trim());
  const [seconds, ...words] = (shorthand ? `0 ${shorthand}` : text).trim().split(/\s+/);
  if (words.length !== 4 && words.length !== 5) {
    return null;
  }
  try {
    const cron = fromWords([...words, '*'], word => /[*?]/.test(word));
    return { cron, seconds: parseField(seconds, SECOND) };
  } catch (error) {
    if (error instanceof SlipwayError) {
      return null;
    }
    throw error;
  }
}

function fromWords(words: string[], isStar: (word: string) => boolean): ICron {
  const [minutes, hours, days, months, weekdays] = [MINUTE, HOUR, DAY, MONTH, WEEKDAY].map(
    (field, at) => parseField(words[at], field)
  );
  const either = !isStar(words[2]) && !isStar(words[4]);
  return either && (days.length === 31 || weekdays.length === 7)
    ? { minutes, hours, days: range(1, 31), months, weekdays: range(0, 6), either: false }
    : { minutes, hours, days, months, weekdays, either };
}

function parseField(word: string, field: IField): number[] {
  const values = word.split(',').flatMap(item => parseItem(item, field));
  return [...new Set(values)].sort((a, b) => a - b);
}

function parseItem(item: string, field: IField): number[] {
  const { title, least, most, names } = field;
  // Sunday is 7 as well as 0.
  const top = field === WEEKDAY ? 7 : most;
  const unreadable = () =>
    refuse(
      `"${item}" is no ${title}; use ${least} to ${top}${names ? ` or a name such as ${names[1]}` : ''}, with * , - and / as in cron.`
    );
  const valueOf = (text: string) => {
    const named = names?.indexOf(text.toLowerCase()) ?? -1;
    const value = named >= 0 ? named + least : /^\d+$/.test(text) ? Number(text) : -1;
    return value >= least && value <= top ? value : unreadable();
  };
  const [, from, to, step] = /^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(item) ?? unreadable();
  const first = from ? valueOf(from) : least;
  const end = to ? valueOf(to) : from && !step ? first : Math.max(first, most);
  const last = field === WEEKDAY && end === 0 && first > 0 ? 7 : end;
  if (first > last) {
    refuse(`The range "${item}" runs backwards; write it as ${first}-${most},${least}-${last}.`);
  }
  const stride = Number(step ?? 1);
  if (stride < 1 || stride > most - least + 1) {
    refuse(
      `The step in "${item}" does not fit the ${title}, where counting starts anew after ${most}; use 1 to ${most - least + 1}.`
    );
  }
  return range(first, last)
    .filter(value => (value - first) % stride === 0)
    .map(value => (field === WEEKDAY ? value % 7 : value));
}

export function matchesDay(cron: ICron, month: number, day: number, weekday: number): boolean {
  const [byDay, byWeekday] = [cron.days.includes(day), cron.weekdays.includes(weekday)];
  return cron.months.includes(month) && (cron.either ? byDay || byWeekday : byDay && byWeekday);
}

/** Five fields of numbers, ranges and bare stars, on which all dialects of cron agree. */
export function formatCron({ minutes, hours, days, months, weekdays }: ICron): string {
  return [
    formatField(minutes, MINUTE),
    formatField(hours, HOUR),
    formatField(days, DAY),
    formatField(months, MONTH),
    formatField(weekdays, WEEKDAY)
  ].join(' ');
}

function formatField(values: number[], { least, most }: IField): string {
  if (values.length === most - least + 1) {
    return '*';
  }
  const starts = values.filter(value => !values.includes(value - 1));
  const ends = values.filter(value => !values.includes(value + 1));
  return starts.map((start, at) => (start === ends[at] ? start : `${start}-${ends[at]}`)).join(',');
}
