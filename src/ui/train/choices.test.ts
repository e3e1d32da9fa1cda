import type { TranslationBundle } from '@jupyterlab/translation';
import { expect, test } from 'vitest';
import { StepOptions } from '../../contract/notebook';
import { Choices, choicesFrom, ownTraining, readChoices, withChange } from './choices';

const trans = { __: (text: string) => text } as TranslationBundle;

test("a step's options pass through the form unchanged", () => {
  const training = { framework: 'tensorflow', nodes: 3, chief: true, restarts: 0, deadline: 5400 };
  const compute = {
    profile: 'gpu',
    gpus: '2',
    pullSecrets: ['registry'],
    burst: 'rented',
    overflow: ['b', 'a'],
    burstImage: 'fit:1'
  };
  const read = readChoices(
    choicesFrom(StepOptions.parse({ training, compute, retries: 1 })),
    trans
  );
  expect(ownTraining(read.training)).toEqual(training);
  expect(read).toMatchObject({ compute, retries: 1, problems: {} });
});

test('each wrong field has a problem of its own', () => {
  const typed = { nodes: '0', gpus: '1.5', deadline: 'soon', arguments: '"a', restarts: ' 3 ' };
  const { problems } = readChoices(Choices.parse(typed), trans);
  expect(Object.keys(problems).sort()).toEqual(['arguments', 'deadline', 'gpus', 'nodes']);
});

test('a change empties the fields that would refuse it', () => {
  const before = Choices.parse({ kind: 'tfjob', evaluator: true, runtime: 'r', nodes: '2' });
  expect(withChange(withChange(before, { framework: 'pytorch' }), { kind: 'job' })).toEqual(
    Choices.parse({ framework: 'pytorch', kind: 'job', nodes: '2' })
  );
});
