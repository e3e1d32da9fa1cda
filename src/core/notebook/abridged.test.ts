import { expect, test } from 'vitest';
import { notebook } from '../../../tests/support/notebooks';
import { abridged } from './abridged';
import { readNotebook } from './read';

function shown(outputs: object[]) {
  const read = readNotebook(notebook(['1']), 'n.ipynb');
  read.cells[0].outputs = outputs;
  return abridged(read).cells[0].outputs as object[];
}

const stream = (text: string) => ({ output_type: 'stream', name: 'stdout', text });
const error = { output_type: 'error', ename: 'E', evalue: '', traceback: [] };
const notice = { data: { 'text/plain': expect.stringContaining('save a copy') } };

test('a cell shows the end of a flood, and says so', () => {
  const most = 'b'.repeat(2e6);
  expect(shown([stream(most), error])).toEqual([stream(most), error]);
  expect(shown([error, stream(`a${most}`), error])).toMatchObject([notice, stream(most), error]);
  const many = Array.from({ length: 2001 }, (_, at) => stream(`${at}`));
  expect(shown(many)).toMatchObject([notice, ...many.slice(1)]);
});
