import { expect, test } from 'vitest';
import type { RunState } from '../../contract/runs';
import type { IAttemptRecords } from './attempt';
import { runningTime } from './running-time';

const timeOf = (state: RunState, ...attempts: object[]) =>
  runningTime(attempts as IAttemptRecords[], () => ({ state, reason: null }), 100);
const training = (...rounds: [number, number?][]) => ({
  step: { training: {} },
  rounds: rounds.map(([began, time]) => ({ began, end: time ? { time } : null }))
});

test('the time of all attempts counts, and that of a suspension does not', () => {
  const failed = { step: {}, start: { time: 10 }, result: { time: 30 } };
  expect(timeOf('running', failed, { step: {}, start: { time: 95 } })).toBe(25);
  expect(timeOf('paused', training([10, 20]))).toBe(10);
  expect(timeOf('running', training([10, 20], [70]))).toBe(40);
  expect(timeOf('pending', training())).toBe(0);
});

test('it is unknown where a suspended round never said when it ended', () => {
  expect(timeOf('paused', training([10]))).toBeNull();
});
