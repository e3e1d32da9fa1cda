import { expect, test } from 'vitest';
import { ResultRecord } from '../../contract/records';
import { attemptState, type IAttemptRecords, type IObservation } from './attempt';

const written = { version: 1, time: 0 } as const;
const blob = { sha256: '0'.repeat(64), size: 0 };
const NOTHING: IAttemptRecords = {
  attempt: { run: 'r', step: 's', attempt: 1 },
  run: {
    ...written,
    id: 'r',
    plan: blob,
    parameters: {},
    place: { kind: 'local' },
    source: '/a/n.ipynb',
    reuse: false,
    resumes: null
  },
  cancelled: false,
  order: null,
  launch: null,
  start: null,
  result: null,
  end: null,
  rounds: []
};
const launch = written;
const start = { ...written, host: 'h', pid: 1, python: '3' };
const result = (outcome: 'succeeded' | 'stopped') =>
  ResultRecord.parse({
    ...written,
    outcome,
    failure: null,
    files: [],
    journal: blob
  });

test.each<[string, Partial<IAttemptRecords>, IObservation['phase'] | null, number, string]>([
  ['not launched yet', {}, 'ended', 1000, 'pending'],
  ['never launched', {}, 'ended', 600_000, 'failed'],
  ['waiting for long', { launch }, 'waiting', 600_000, 'pending'],
  ['started before its target says so', { launch, start }, 'waiting', 0, 'running'],
  ['gone without a result', { launch, start }, 'ended', 0, 'failed'],
  ['out of sight', { launch, start }, 'unknown', 0, 'running'],
  ['asked to stop', { launch, start, cancelled: true }, 'running', 0, 'running'],
  ['cancelled before it started', { launch, cancelled: true }, 'ended', 0, 'cancelled'],
  ['stopped by a cancel', { result: result('stopped'), cancelled: true }, null, 0, 'cancelled'],
  ['stopped by someone else', { result: result('stopped') }, null, 0, 'failed'],
  [
    'finished before the cancel arrived',
    { result: result('succeeded'), cancelled: true },
    null,
    0,
    'succeeded'
  ],
  [
    'given up for lost, but finished',
    {
      result: result('succeeded'),
      end: { ...written, reason: 'lost', lastOutput: '', events: [] }
    },
    null,
    0,
    'succeeded'
  ]
])('%s', (_, records, phase, now, state) => {
  expect(
    attemptState({ ...NOTHING, ...records }, phase && { phase, reason: null }, now).state
  ).toBe(state);
});
