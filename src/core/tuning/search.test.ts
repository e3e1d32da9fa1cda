import { expect, test } from 'vitest';
import type { Parameter } from '../../contract/plan';
import { Sweep } from '../../contract/tuning';
import { findMetrics } from './metrics';
import { readSweep } from './search';

const DECLARED = Object.entries({ lr: 'float', depth: 'int', kernel: 'str' } as const).map(
  ([name, type]): Parameter => ({ name, type, default: '1', help: '', places: [] })
);
const range = (min: string, max: string, step = '', kind = 'range') => ({ kind, min, max, step });
const read = (fields: object) =>
  readSweep(
    Sweep.parse({
      name: 'a',
      metric: 'loss',
      goal: 'minimize',
      spans: { lr: range('0', '1') },
      ...fields
    }),
    DECLARED
  );

test('a grid has clean values, and no more trials than points', () => {
  const spans = { lr: range('-0.3', '0.1', '0.1'), depth: range('1', '4', '2') };
  const { search, problems } = read({ algorithm: 'grid', spans, trials: '50', parallel: '20' });
  expect(problems).toEqual({});
  expect(search).toMatchObject({
    lists: { lr: ['-0.3', '-0.2', '-0.1', '0', '0.1'], depth: ['1', '3'] },
    trials: 10,
    parallel: 10
  });
});

test.each<[object, string, string]>([
  [{ name: 'My sweep' }, 'name', 'lower-case letters'],
  [{ name: 'a'.repeat(38) }, 'name', 'at most 37'],
  [{ spans: {} }, 'spans', 'No parameter is searched'],
  [{ spans: { nope: range('0', '1') } }, 'span:nope', 'has no parameter'],
  [{ spans: { lr: range('1', '1') } }, 'span:lr', 'not below'],
  [{ spans: { lr: range('', '1') } }, 'span:lr', '"From" of lr is empty'],
  [{ spans: { lr: range('0', '1', '0') } }, 'span:lr', '2 to 1000 values'],
  [{ spans: { lr: range('0', '1', '', 'log') } }, 'span:lr', 'begin above 0'],
  [{ spans: { lr: range('1', '9', '', 'log') }, algorithm: 'sobol' }, 'span:lr', 'log scale'],
  [{ spans: { depth: range('1', '2.5') } }, 'span:depth', 'a whole number'],
  [{ spans: { depth: { kind: 'list', values: '1, x' } } }, 'span:depth', 'not "x"'],
  [{ spans: { kernel: range('1', '2') } }, 'span:kernel', 'give it a list'],
  [{ spans: { kernel: { kind: 'list', values: 'a, "a"' } } }, 'span:kernel', 'has one value'],
  [{ algorithm: 'grid' }, 'span:lr', 'needs a step'],
  [{ algorithm: 'bayesianoptimization' }, 'span:lr', 'only on a log scale'],
  [{ algorithm: 'cmaes' }, 'algorithm', 'two ranges'],
  [{ metric: 'loss;$(x)' }, 'metric', 'is not a name'],
  [{ target: 'low' }, 'target', '"Stop at" cannot be "low"'],
  [{ trials: '0' }, 'trials', 'from 1 to 10000'],
  [{ stopsEarly: true, trials: '3' }, 'afterTrials', 'leaves none']
])('%j is refused at %s', (fields, field, rule) => {
  expect(read(fields).problems).toEqual({ [field]: expect.stringContaining(rule) });
});

test('metrics are found in outputs and in code that has not run, held-out ones first', () => {
  const code = 'print(f"epoch {n} {rmse=:.3f}")\nprint("Test accuracy:", score)';
  expect(findMetrics(['loss: 0.5 - val_loss: 0.6'], [code])).toEqual([
    { name: 'Test accuracy', goal: 'maximize' },
    { name: 'val_loss', goal: 'minimize' },
    { name: 'loss', goal: 'minimize' },
    { name: 'rmse', goal: 'minimize' }
  ]);
});
