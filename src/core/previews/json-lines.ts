import type { Table } from '../../contract/previews';
import { isFields } from '../fields';
import { membersOf, parseJson } from './json-text';
import { bounded, MOST_COLUMNS, MOST_ROWS } from './limits';

const TYPES: Record<string, string> = {
  '"': 'string',
  '{': 'object',
  '[': 'array',
  t: 'boolean',
  f: 'boolean'
};

function shown(json: string | undefined): string | null {
  if (json === undefined || json === 'null') {
    return null;
  }
  return json.startsWith('"') ? (JSON.parse(json) as string) : json;
}

/** An object on each line. Unless the file is declared to be so, the first line must have one. */
export function jsonLinesTable(
  text: string,
  isWhole: boolean,
  isDeclared: boolean
): { table: Table; notes: string[] } | null {
  const lines = text
    .split(/\r\n?|\n/)
    .slice(0, isWhole ? undefined : -1)
    .map((line, at) => ({ line, number: at + 1 }))
    .filter(({ line }) => line.trim());
  const records: Map<string, string>[] = [];
  const broken: number[] = [];
  for (const { line, number } of lines.slice(0, MOST_ROWS)) {
    if (isFields(parseJson(line))) {
      records.push(membersOf(line));
    } else if (records.length || isDeclared) {
      broken.push(number);
    } else {
      return null;
    }
  }
  if (!records.length) {
    return null;
  }
  const all = [...new Set(records.flatMap(record => [...record.keys()]))];
  const names = all.slice(0, MOST_COLUMNS);
  const columns = names.map(name => {
    const values = records.map(record => record.get(name) ?? 'null').filter(it => it !== 'null');
    const type = [...new Set(values.map(json => TYPES[json[0]] ?? 'number'))].join(' | ');
    return { name, type: type || 'null', isNumeric: type === 'number' };
  });
  const rows = records.map(record => names.map(name => shown(record.get(name))));
  const rowCount = isWhole ? lines.length - broken.length : null;
  const others = broken.length > 1 ? ` So are ${broken.length - 1} more.` : '';
  return {
    table: bounded({ columns, rows, rowCount, columnCount: all.length }),
    notes: broken.length
      ? [`Line ${broken[0]} is not a JSON object, and is left out.${others}`]
      : []
  };
}
