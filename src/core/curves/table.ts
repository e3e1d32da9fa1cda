import { type ILine, toNumber } from './line';
import { meaningOf } from './names';

const CELL = /<t[hd](?: [^<>]{0,200})?>([^<]{0,200})</g;
const NUMBER = /^(?:[-+]?[\d.]{1,40}(?:e[-+]?\d{1,3})?|nan|-?inf)$/i;

/**
 * The rows, from number `first` on, of an HTML table whose first column is the step or the epoch.
 * Hugging Face's Trainer and fastai show one in a notebook, and redraw it whole as it grows.
 */
export function readTable(html: string, first: number): ILine[] {
  const [, header, ...rows] = html.split('<tr');
  const [position, ...names] = cellsOf(header ?? '');
  const { role } = meaningOf(position ?? '');
  if (role !== 'epoch' && role !== 'step') {
    return [];
  }
  return rows.slice(first).map(row => {
    const [at, ...cells] = cellsOf(row);
    const values = names.flatMap((name, column) => {
      const meaning = meaningOf(name);
      return meaning.role === 'metric' && NUMBER.test(cells[column] ?? '')
        ? { name, meaning, value: toNumber(cells[column]), isPercent: false }
        : [];
    });
    const line: ILine = { epoch: null, step: null, progress: null, bar: null, split: null, values };
    return { ...line, [role]: /^\d{1,15}(?:\.\d+)?$/.test(at ?? '') ? Number(at) : null };
  });
}

function cellsOf(row: string): string[] {
  return [...row.matchAll(CELL)].map(match => match[1].trim());
}
