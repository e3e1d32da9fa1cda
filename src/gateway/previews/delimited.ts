import { type Options, parse } from 'csv-parse/sync';
import type { Dialect, Table } from '../../contract/previews';
import { isBlank, isHeader, tableStart, usualWidth } from '../../core/previews/header';
import { bounded, MOST_COLUMNS, shortened } from '../../core/previews/limits';
import { isNumber, numberStyle } from '../../core/previews/numbers';

/** Among equals the first wins, because commas are also found in numbers and prose. */
const SEPARATORS = ['\t', ';', '|', ','];
const SAMPLE_ROWS = 100;
const SAMPLE_CHARACTERS = 300_000;
const MOST_RECORDS = 20_000;

export interface IDelimited {
  table: Table;
  dialect: Dialect;
  notes: string[];
  /** It is so even that it is a table whatever it is called. */
  isEvident: boolean;
}

interface IRecords {
  rows: string[][];
  isBroken: boolean;
}

/** Blank rows are kept, because pandas counts them among those to skip. */
export function recordsOf(
  text: string,
  separator: string,
  most: number,
  options: Options = {}
): IRecords {
  const rows: string[][] = [];
  try {
    parse(text, {
      delimiter: separator,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      relax_quotes: true,
      ...options,
      to: most,
      on_record: (row: string[]) => {
        rows.push(row);
        return row;
      }
    });
    return { rows, isBroken: false };
  } catch {
    return { rows, isBroken: true };
  }
}

/** The most rows in a run that have the same number of fields, if that is several. */
function evenness(rows: string[][]): number {
  const width = usualWidth(rows);
  const start = tableStart(rows, width);
  const table = rows.slice(start).filter(row => !isBlank(row));
  const parted = table.filter(row => row.length > 1).length;
  if (width === 1 || parted < table.length / 2 || (start > 0 && parted < 2)) {
    return 0;
  }
  let [run, longest] = [0, 0];
  for (const row of rows.filter(it => !isBlank(it))) {
    run = row.length === width ? run + 1 : 0;
    longest = Math.max(longest, run);
  }
  return longest;
}

function separatorOf(text: string, fallback: string): string {
  const declared = /^"?sep=(.)"?\r?\n/.exec(text);
  if (declared) {
    return declared[1];
  }
  // One column of numbers with decimal commas, under its name.
  const [name, ...values] = text
    .slice(0, 4000)
    .split(/\r\n?|\n/)
    .slice(0, -1)
    .filter(Boolean);
  const isCommaNumbers = values.every(it => isNumber(it, ',')) && values.some(it => /,/.test(it));
  if (isCommaNumbers && !/[,;\t|]/.test(name)) {
    return ';';
  }
  // Quotes that stand only around fields speak for a separator, so it is first tried strictly.
  for (const isLax of [false, true]) {
    const scores = SEPARATORS.map(separator => {
      const read =
        text.includes(separator) &&
        recordsOf(text, separator, SAMPLE_ROWS, { relax_quotes: isLax });
      return read && (isLax || !read.isBroken) ? evenness(read.rows) : 0;
    });
    const best = Math.max(...scores);
    if (best) {
      return SEPARATORS[scores.indexOf(best)];
    }
  }
  return fallback;
}

function isPaddedBy(text: string, separator: string): boolean {
  const { rows } = recordsOf(text, separator, SAMPLE_ROWS);
  const later = rows.slice(tableStart(rows, usualWidth(rows))).flatMap(row => row.slice(1));
  const padded = later.filter(value => value.startsWith(' ')).length;
  return separator !== '\t' && padded > 0.9 * later.filter(Boolean).length;
}

const isName = (value: string) =>
  value.length < 64 && !/\d:\d|(\S+ +){5}|[=(){}]$|^[<{]/.test(value);

/** The table that a text begins with. Null if it has no complete row. */
export function delimitedTable(all: string, isWhole: boolean, fallback = ','): IDelimited | null {
  const lastBreak = Math.max(all.lastIndexOf('\n'), all.lastIndexOf('\r'));
  // DOS ended a text with Ctrl-Z.
  const text = isWhole
    ? all.slice(0, all.endsWith('\x1a') ? -1 : undefined)
    : all.slice(0, lastBreak + 1);
  const opening = text.slice(0, text.indexOf('\n', SAMPLE_CHARACTERS) + 1 || undefined);
  const separator = separatorOf(opening, fallback);
  const isPadded = isPaddedBy(opening, separator);
  const { rows, isBroken } = recordsOf(text, separator, MOST_RECORDS, { ltrim: isPadded });
  const isDeclared = /^"?sep=."?\r?\n/.test(text);
  const sample = rows.slice(Number(isDeclared), SAMPLE_ROWS);
  const usual = evenness(sample) ? usualWidth(sample) : 1;
  const skippedRows = Number(isDeclared) + tableStart(sample, usual);
  const [first, ...rest] = rows.slice(skippedRows).filter(row => row.length > 1 || !isBlank(row));
  if (!first) {
    return null;
  }
  const hasHeader = isHeader(first, rest);
  const body = hasHeader ? rest : [first, ...rest];
  const filled = body.filter(row => !isBlank(row));
  const isShort =
    hasHeader && filled.length > 0 && filled.every(it => it.length === first.length + 1);
  const isTrailed = isShort && filled.every(row => !row.at(-1)!.trim());
  const header = hasHeader ? first : first.map((_, at) => `${at}`);
  const names = isShort && !isTrailed ? ['', ...header] : header;
  const { columns, notes, ...style } = numberStyle(names.slice(0, MOST_COLUMNS), body, separator);

  const titles = rows.slice(Number(isDeclared), skippedRows).filter(row => !isBlank(row));
  if (titles.length) {
    const title = titles.map(row => row.filter(value => value.trim()).join(separator)).join(' / ');
    notes.unshift(`Above the table: ${shortened(title, 300)}`);
  }
  if (!hasHeader) {
    notes.push('The first row is like the others, so it is not taken for a header.');
  }
  const tooLong = body.findIndex(row => !isBlank(row.slice(names.length)));
  if (tooLong >= 0) {
    notes.push(
      `Row ${tooLong + 1} has ${body[tooLong].length} values for ${names.length} columns; the last column shows the rest.`
    );
  }
  if (isBroken && isWhole) {
    notes.push(`A quote in row ${body.length + 1} is never closed, so the table ends before it.`);
  }
  const fitted = body.map(row =>
    isBlank(row.slice(names.length))
      ? row
      : [...row.slice(0, names.length - 1), row.slice(names.length - 1).join(separator)]
  );
  const rowCount = isWhole && !isBroken && rows.length < MOST_RECORDS ? body.length : null;
  const even = filled.filter(row => row.length === usual).length;
  return {
    table: bounded({ columns, rows: fitted, rowCount, columnCount: names.length }),
    dialect: { separator, ...style, skippedRows, hasHeader, isPadded, isTrailed },
    notes,
    isEvident:
      usual > 1 &&
      even > 0 &&
      even >= 0.9 * filled.length &&
      titles.length <= even &&
      first.every(isName) &&
      (!isPadded || columns.some(({ isNumeric }) => isNumeric))
  };
}
