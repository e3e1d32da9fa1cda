import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { jobName, toLabelName } from './names';

test.each([
  ['My Notebook (1)', 'my-notebook-1'],
  ['Café_Überblick', 'cafe-uberblick'],
  ['04_training', 'notebook-04-training'],
  ['分析', 'notebook'],
  ['--', 'notebook']
])('%s becomes %s', (text, name) => expect(toLabelName(text, 'notebook')).toBe(name));

test('any text becomes a short DNS-1035 label', () => {
  const texts = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 80 }),
    fc.string({ maxLength: 80, size: 'max' })
  );
  fc.assert(
    fc.property(
      texts,
      text => void expect(toLabelName(text, 'step')).toMatch(/^[a-z]([a-z0-9-]{0,22}[a-z0-9])?$/)
    )
  );
});

test("a training's name leaves room for JobSet's suffix, and differs from its siblings'", () => {
  const run = `${toLabelName('a notebook with a very long name', 'notebook')}-12345678`;
  const names = ['train_the_model_first_time', 'train_the_model_second_time', 'fit'].flatMap(step =>
    [1, 21].map(attempt =>
      jobName({ run, step: toLabelName(step, 'step'), attempt, kind: 'trainjob' })
    )
  );
  expect(new Set(names).size).toBe(6);
  names.forEach(name => expect(`${name}-node-0-999-abcde`).toMatch(/^[a-z][a-z0-9-]{0,62}$/));
});
