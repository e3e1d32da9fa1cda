import { isMissing, isNumber } from './numbers';

/** How far down a header may be. */
const MOST_TITLE_ROWS = 40;

export const isBlank = (row: string[]): boolean => row.every(value => !value.trim());

const filledIn = (row: string[]) => row.filter(value => value.trim());
const hasNumber = (row: string[]) => row.some(value => isNumber(value));

/** The number of fields that most rows have. Among equals, that of later rows. */
export function usualWidth(rows: string[][]): number {
  const counts = new Map<number, number>();
  let usual = 1;
  for (const { length } of rows.filter(row => !isBlank(row))) {
    counts.set(length, (counts.get(length) ?? 0) + 1);
    if (length > 1 && (usual === 1 || counts.get(length)! >= counts.get(usual)!)) {
      usual = length;
    }
  }
  return usual;
}

function isTitle(rows: string[][], at: number, width: number): boolean {
  const row = rows[at];
  const below = rows.slice(at + 1, at + MOST_TITLE_ROWS).filter(it => !isBlank(it));
  if (width === 1 || !below.length) {
    return below.length > 1 && (row[0].startsWith('#') || isSetOff(rows, at, below));
  }
  const filled = filledIn(row).length;
  const isNamesBelow = !hasNumber(below[0]) && filledIn(below[0]).length > filled;
  if (row.length < width) {
    // R leaves the row names without a name, and some programs end each row with a separator.
    return row.length === 1 || row.length < width - 1 || isNamesBelow || isBlank(rows[at + 1]);
  }
  // A spreadsheet fills a title's row up with separators.
  const isFilledUp = !row.at(-1)!.trim() && filled <= Math.max(1, width / 2);
  if (isFilledUp) {
    const isFuller = (other: string[]) => filledIn(other).length > filled;
    const next = below.find(isFuller);
    return !!next && ((filled === 1 && width > 2) || !hasNumber(next));
  }
  const isComment = row[0].startsWith('#') && !hasNumber(below[0]) && below.some(hasNumber);
  return isComment || isSetOff(rows, at, below);
}

/** A blank row follows it, then a row of names, then numbers. */
function isSetOff(rows: string[][], at: number, below: string[][]): boolean {
  const isName = (value: string) => !isNumber(value) && !isMissing(value);
  return isBlank(rows[at + 1]) && below[0].every(isName) && below.length > 1 && hasNumber(below[1]);
}

/** The position of a table's first row, below any title. */
export function tableStart(rows: string[][], width: number): number {
  const first = Math.max(
    0,
    rows.findIndex(row => !isBlank(row))
  );
  const start = rows
    .slice(0, MOST_TITLE_ROWS)
    .findIndex((row, at) => !isBlank(row) && !isTitle(rows, at, width));
  return start < 0 ? first : start;
}

/** Whether a table's first row names the columns. It does, unless it is just like the rest. */
export function isHeader(first: string[], rest: string[][]): boolean {
  const numbers = first.filter(value => isNumber(value));
  if (!numbers.length || first.some(value => !value.trim())) {
    return true;
  }
  // Years, or the 0, 1, 2 that pandas writes for columns without names.
  const counts = numbers.every((value, at) => value.trim() === `${Number(numbers[0]) + at}`);
  if (counts && (Number(numbers[0]) === 0 || /^(19|20)\d\d$/.test(numbers[0].trim()))) {
    return true;
  }
  return first.some((value, at) => !isNumber(value) && !rest.some(row => row[at] === value));
}
