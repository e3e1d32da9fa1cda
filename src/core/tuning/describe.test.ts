import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TuningDetail } from '../../contract/tuning';
import { createdAt } from '../kubernetes/objects';
import { see } from '../managed/kind';
import type { IWorkload } from '../workloads/workload';
import { describeSetup, describeTuning } from './describe';
import type { Experiment } from './katib';
import { EXPERIMENT, slimTrial } from './kind';
import { describeTrials } from './trials';

const RECORDINGS = path.resolve(__dirname, '../../../tests/recordings/tuning/katib-0.19.0');

function detailOf(objects: IWorkload[]): TuningDetail {
  const ofKind = (kind: string) => objects.filter(object => object.kind === kind);
  const experiment: Experiment = EXPERIMENT.slim(ofKind('Experiment')[0] as never);
  const seen = see(EXPERIMENT, experiment, [], []);
  const now = createdAt(experiment) + 3_600_000;
  const trials = describeTrials(seen, ofKind('Trial').map(slimTrial), now);
  return TuningDetail.parse({
    ...describeTuning(seen, trials, ofKind('Suggestion')[0], now),
    ...describeSetup(experiment),
    trials,
    path: null,
    trialsProblem: null
  });
}

const replay = (name: string) =>
  detailOf(JSON.parse(readFileSync(path.join(RECORDINGS, `${name}.jsonl`), 'utf8')));

test('trials that fail or print no metric say so, and values are decoded', () => {
  const { best, trials, failed, source } = replay('failures');
  const withValue = (text: string) => trials.find(({ values }) => values.text === text);
  expect([best, failed, source]).toMatchObject([
    { objective: 4, values: { text: '"data/a b.txt"' } },
    2,
    '/home/jovyan/n.ipynb'
  ]);
  expect(withValue('"fails"')).toMatchObject({ state: 'failed', objective: null, isRun: true });
  expect(withValue('null')?.reason).toContain('printed no number for loss');
});

test('a trial that was stopped early has not failed', () => {
  const { phase, trials, ended, failed, dimensions } = replay('stopped');
  expect([phase, ended, failed]).toEqual(['succeeded', 2, 0]);
  expect(trials.map(({ state }) => state)).toEqual(['succeeded', 'stopped']);
  expect(dimensions[0].range).toEqual({ min: '0.00001', max: '1', step: null, isLog: true });
});

test('architecture searches show what they found', () => {
  expect(replay('darts')).toMatchObject({
    isArchitectureSearch: true,
    best: { objective: 'Genotype_convolution_3x3' },
    architecture: { layers: 3, operations: [{ type: 'convolution' }] },
    trials: [{ isRun: false, layers: [] }]
  });
  expect(replay('enas').trials[0].layers).toEqual(
    Array(3).fill(expect.stringMatching(/^convolution\(filter_size=[35]\)/))
  );
});

test("the algorithm's own refusal is the reason for a failure", () => {
  expect(replay('refused')).toMatchObject({
    phase: 'failed',
    reason: expect.stringMatching(/^Katib has given up \(Missing ParameterConfigs/)
  });
});

test('an experiment that no webhook has checked is shown, and so is the lack of a controller', () => {
  const metadata = { name: 'a', creationTimestamp: new Date(0) };
  const spec = { parameters: 'x', maxTrialCount: '3', objective: { metricStrategies: [null] } };
  expect(detailOf([{ kind: 'Experiment', metadata, spec }])).toMatchObject({
    phase: 'starting',
    reason: expect.stringContaining('whether Katib is running'),
    dimensions: [],
    most: null
  });
});
