import { expect, test } from 'vitest';
import { withoutLongOutputs } from './long-outputs';
import { readNotebook } from './read';

const LONG = 'a "quoted" ] } \\'.repeat(40);
const saved = (picture: string) => ({
  metadata: { cells: [{ outputs: [LONG] }], tool: { outputs: [LONG] } },
  cells: [
    {
      cell_type: 'code',
      outputs: [{ data: { 'image/png': picture, 'text/plain': ['short', picture] } }],
      source: LONG,
      metadata: { outputs: [LONG] },
      attachments: { 'a.png': { 'image/png': LONG } }
    }
  ]
});

test.each([0, 1])('only the long texts of outputs are emptied, at an indent of %i', indent => {
  const json = JSON.stringify(saved(LONG), null, indent);
  expect(withoutLongOutputs(json)).toBe(JSON.stringify(saved(''), null, indent));
});

test('a fault is named by its place in the file', () => {
  const json = JSON.stringify(saved(LONG));
  expect(() => readNotebook(`${json}x`, 'n.ipynb')).toThrow(`position ${json.length}`);
  expect(() => readNotebook(json.slice(0, json.indexOf('image/png') + 400), 'n.ipynb')).toThrow(
    'n.ipynb is not valid JSON'
  );
});
