import type { Table } from '../../contract/previews';

export const MOST_COLUMNS = 200;
export const MOST_ROWS = 1000;
export const LONGEST_VALUE = 1000;
const MOST_CELLS = 40_000;
const MOST_CHARACTERS = 4_000_000;

export function rowsFor(columnCount: number): number {
  const shown = Math.max(1, Math.min(columnCount, MOST_COLUMNS));
  return Math.min(MOST_ROWS, Math.floor(MOST_CELLS / shown));
}

export function shortened(text: string, longest = LONGEST_VALUE): string {
  return text.length > longest
    ? `${text.slice(0, longest).replace(/[\ud800-\udbff]$/, '')}…`
    : text;
}

/** As much of a table as is worth sending, with one value for each column in every row. */
export function bounded(table: Table): Table {
  const columns = table.columns.slice(0, MOST_COLUMNS).map(column => ({
    ...column,
    name: shortened(column.name),
    type: shortened(column.type)
  }));
  const rows: Table['rows'] = [];
  let characters = 0;
  for (const row of table.rows.slice(0, rowsFor(columns.length))) {
    const values = columns.map((_, at) =>
      typeof row[at] === 'string' ? shortened(row[at]) : null
    );
    rows.push(values);
    characters += values.reduce((sum, value) => sum + (value?.length ?? 0), 0);
    if (characters > MOST_CHARACTERS) {
      break;
    }
  }
  return { ...table, columns, rows };
}

/** A table of Slipway's own making, such as a model's layers. */
export function listing(
  names: string[],
  rows: (string | null)[][],
  rowCount: number = rows.length
): Table {
  const columns = names.map((name, at) => ({
    name,
    type: '',
    isNumeric: at > 0 && rows.every(row => /^\d*$/.test(row[at] ?? ''))
  }));
  return bounded({ columns, rows, rowCount, columnCount: names.length });
}
