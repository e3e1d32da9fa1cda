import { expect, test } from 'vitest';
import { mangledJson } from '../../../tests/support/mangle';
import { notebook } from '../../../tests/support/notebooks';
import { fc } from '../../../tests/support/properties';
import { JournalEvent } from '../../contract/journal';
import { toLogEntries } from '../log/entries';
import { ExecutedNotebook } from './executed';
import { readNotebook } from './read';

const shown = { data: { 'text/plain': 'a' }, metadata: {}, displayId: 'd' };
const JOURNAL = [
  { type: 'source', index: 0, source: 'a = 2' },
  { type: 'cell', index: 1, count: 1 },
  { type: 'stream', name: 'stdout', text: 'a' },
  { type: 'display', ...shown },
  { type: 'update', ...shown },
  { type: 'error', name: 'E', message: 'm', traceback: ['t'] }
].map(event => ({ time: 1, ...event }));

function replay(journal: unknown) {
  const executed = new ExecutedNotebook(readNotebook(notebook(['a = 1', 'a']), 'n.ipynb'));
  const events = [journal].flat().flatMap(line => JournalEvent.safeParse(line).data ?? []);
  events.forEach(event => executed.add(event));
  return { cells: executed.notebook.cells, log: events.flatMap(toLogEntries) };
}

test('a damaged journal still gives a notebook and a log', () => {
  fc.assert(
    fc.property(mangledJson([JOURNAL]), text => {
      const { cells, log } = replay(JSON.parse(text || '[]'));
      expect(cells.map(({ id }) => id)).toEqual(['c0', 'c1']);
      expect(log.filter(entry => typeof entry.text !== 'string')).toEqual([]);
    })
  );
});

test('the output of a cell that does not exist goes to no other', () => {
  const [, cell, stream] = JOURNAL;
  const { cells } = replay([cell, stream, { ...cell, index: 9 }, stream]);
  expect(cells[1].outputs).toEqual([{ output_type: 'stream', name: 'stdout', text: 'a' }]);
});
