import type { Column, Dialect } from '../../contract/previews';
import { listed } from '../format';

type Decimal = Dialect['decimal'];

const MISSING = /^(|NA|N\/A|n\/a|-?NaN|-?nan|NULL|null|None|#N\/A|<NA>)$/;
const INFINITE = /^[+-]?inf(inity)?$/i;
const LEADING_ZERO = /^0\d+$/;
const DATE = /^(\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{4})([T ]\d\d?:\d\d.*)?$/;

function pattern(decimal: Decimal): RegExp {
  const marks = `${decimal === '.' ? ',' : '.'}'’ \u00a0\u202f`;
  const whole = `\\d+|[1-9]\\d{0,2}([${marks}])(?:\\d{2,3}\\1)*\\d{3}`;
  return new RegExp(
    `^[+-]?(?:(?:${whole})(?:[${decimal}]\\d*)?|[${decimal}]\\d+)(?:[eE][+-]?\\d+)?$`
  );
}

/** The first group is the mark between thousands. */
const NUMBER: Record<Decimal, RegExp> = { '.': pattern('.'), ',': pattern(',') };

export function isMissing(value: string): boolean {
  return MISSING.test(value.trim());
}

export function isNumber(value: string, decimal?: Decimal): boolean {
  const text = value.trim();
  return decimal
    ? NUMBER[decimal].test(text) || INFINITE.test(text)
    : isNumber(text, '.') || isNumber(text, ',');
}

export interface INumberStyle extends Pick<Dialect, 'decimal' | 'thousands' | 'textColumns'> {
  columns: Column[];
  notes: string[];
}

/** Null where no column tells, as one of 1.234 does not. */
function decimalOf(columns: string[][], separator: string): Decimal | null {
  const votes = (decimal: Decimal, other: Decimal) =>
    columns.filter(
      values =>
        values.every(value => isNumber(value, decimal)) &&
        values.some(value => value.includes(decimal) || value.includes(other)) &&
        !values.every(value => isNumber(value, other))
    ).length;
  const [points, commas] = [votes('.', ','), votes(',', '.')];
  if (points || commas) {
    return commas > points ? ',' : '.';
  }
  // Where commas part the fields, a point is a decimal point.
  const hasComma = (values: string[]) => values.some(value => /,/.test(value) && isNumber(value));
  return separator === ',' && !columns.some(hasComma) ? '.' : null;
}

function textType(values: string[]): string {
  if (values.every(value => /^(true|false)$/i.test(value))) {
    return 'boolean';
  }
  return values.every(value => DATE.test(value)) ? 'date' : 'text';
}

/** The columns' types, and how the file writes its numbers. */
export function numberStyle(names: string[], rows: string[][], separator: string): INumberStyle {
  const all = names.map((_, at) =>
    rows.map(row => (row[at] ?? '').trim()).filter(value => !MISSING.test(value))
  );
  const known = decimalOf(all, separator);
  const decimal = known ?? '.';
  const isDoubtful = (values: string[]) =>
    !known && values.some(value => /[.,]/.test(value)) && values.every(value => isNumber(value));
  const isNumeric = (values: string[]) =>
    values.every(value => isNumber(value, decimal) && !LEADING_ZERO.test(value));
  const marksOf = (values: string[]) => values.flatMap(it => NUMBER[decimal].exec(it)?.[1] ?? []);
  // pandas takes one mark, of one byte.
  const thousands =
    all
      .filter(values => isNumeric(values) && !isDoubtful(values))
      .flatMap(marksOf)
      .find(mark => mark < '\x80') ?? null;
  // It drops that mark wherever it stands, and so would make a number of 01.02.2024.
  const passesForNumber = (value: string) =>
    isNumber(thousands ? value.replaceAll(thousands, '') : value, decimal);

  const style: INumberStyle = { decimal, thousands, textColumns: [], columns: [], notes: [] };
  const doubtful: number[] = [];
  const foreign: number[] = [];
  all.forEach((values, at) => {
    const column = { name: names[at], type: 'empty', isNumeric: false };
    style.columns.push(column);
    if (!values.length) {
      return;
    }
    if (isDoubtful(values)) {
      Object.assign(column, { type: 'ambiguous', isNumeric: true });
      doubtful.push(at);
      style.textColumns.push(at);
    } else if (isNumeric(values)) {
      const isWhole = values.every(value => !value.includes(decimal) && !/[a-z]/i.test(value));
      Object.assign(column, { type: isWhole ? 'integer' : 'number', isNumeric: true });
      if (marksOf(values).some(mark => mark !== thousands)) {
        foreign.push(at);
      }
    } else {
      column.type = textType(values);
      if (values.every(passesForNumber)) {
        style.textColumns.push(at);
      }
    }
  });
  const named = (positions: number[]) => listed(positions.map(at => names[at] || `${at + 1}`));
  if (doubtful.length) {
    const value = all[doubtful[0]].find(it => /[.,]/.test(it))!;
    style.notes.push(
      `In ${named(doubtful)}, ${value} may be a fraction or ${value.replace(/[.,]/g, '')}, so it loads as text; give read_csv the decimal and thousands marks in place of dtype.`
    );
  }
  if (foreign.length) {
    style.notes.push(
      `In ${named(foreign)}, pandas cannot read the mark between thousands, so it loads as text.`
    );
  }
  return style;
}
