import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { SlipwayError } from '../../contract/errors';
import { Notebook } from '../../contract/notebook';
import { readNotebook } from './read';

test('missing, repeated and invalid cell ids are replaced, and good ones kept', () => {
  const cells = ['keep', 'keep', undefined, 'not valid!', 'cell-2'].map(id => ({
    id,
    cell_type: 'raw'
  }));
  expect(readNotebook({ cells }, 'n').cells.map(cell => cell.id)).toEqual([
    'keep',
    'cell-2-1',
    'cell-3',
    'cell-4',
    'cell-2'
  ]);
});

test('outputs and widget state are dropped', () => {
  const cells = [
    { cell_type: 'code', source: '1', outputs: [{ text: 'LARGE' }], execution_count: 3 }
  ];
  expect(
    JSON.stringify(readNotebook({ cells, metadata: { widgets: 'LARGE' } }, 'n'))
  ).not.toContain('LARGE');
});

test('nbformat 2, whose lines have no ends, keeps its lines', () => {
  const worksheets = [{ cells: [{ cell_type: 'code', input: ['a = 1', 'b = 2'] }] }];
  expect(readNotebook({ nbformat: 2, worksheets }, 'n').cells[0].source).toBe('a = 1\nb = 2');
});

test('anything at all is read or refused, never a crash', () => {
  const loose = <T>(usual: fc.Arbitrary<T>) =>
    fc.oneof({ arbitrary: usual, weight: 5 }, fc.jsonValue({ maxDepth: 2 }));
  const cell = fc.record({
    id: fc.jsonValue({ maxDepth: 1 }),
    cell_type: loose(fc.constantFrom('code', 'markdown', 'heading')),
    source: loose(fc.array(fc.string())),
    metadata: loose(fc.record({ tags: fc.jsonValue({ maxDepth: 2 }) }))
  });
  fc.assert(
    fc.property(loose(fc.record({ cells: fc.array(cell, { maxLength: 3 }) })), content => {
      try {
        Notebook.parse(readNotebook(content, 'n'));
      } catch (error) {
        expect(error).toBeInstanceOf(SlipwayError);
      }
    })
  );
});
