import { expect, test } from 'vitest';
import { notebook, step } from '../../../tests/support/notebooks';
import { readNotebook } from '../notebook/read';
import { cutNotebook } from './segments';
import { endWith, withoutIdlePreparation } from './selection';

const cells = [step('load', '0'), '1', step('fit', '2'), '3', '4', step('report', '5')];
const cut = cutNotebook(readNotebook(notebook(cells), 'n.ipynb'), [...cells.keys()], 'tags', 'n');
const summary = ({ segments }: Pick<typeof cut, 'segments'>) =>
  segments.map(({ name, cells: positions }) => `${name} ${positions.join('')}`).join(', ');

test.each([
  [[2, 3], 'load 01, fit 23'],
  [[3], 'load 01, fit 2, train 3'],
  [[4, 1], 'load 0, train 14'],
  [[0, 99], 'load 0']
])('selecting %j gives %s', (selected, steps) => {
  expect(summary(endWith(cut, selected))).toBe(steps);
});

test('a selection without code is refused', () => {
  expect(() => endWith(cut, [99])).toThrow('no code that runs');
});

test('a selection with only the prelude above it is one step', () => {
  const [preparation, chosen] = endWith(cut, [1]).segments;
  const segments = [{ ...preparation, cells: [] }, chosen];
  const arranged = withoutIdlePreparation({ prelude: [0], segments, warnings: [] });
  expect([arranged.prelude, summary(arranged)]).toEqual([[], 'load 01']);
});
