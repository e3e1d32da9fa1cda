import { expect, test } from 'vitest';
import type { Reading } from '../../contract/usage';
import { flagsOf } from './flags';

const MINUTE = 60_000;
const UNKNOWN = { memory: null, memoryTotal: null, temperature: null, power: null };

function reading(minute: number, ...utilisations: (number | null)[]): Reading {
  const gpus = utilisations.map((utilisation, index) => ({
    ...UNKNOWN,
    id: String(index),
    name: 'A100',
    powerLimit: null,
    utilisation
  }));
  return { time: minute * MINUTE, cpu: null, memory: 900, gpus };
}

const minutes = (count: number, at: (minute: number) => (number | null)[]) =>
  Array.from({ length: count }, (_, minute) => reading(minute, ...at(minute)));

test('a GPU is flagged after five idle minutes, and its busy neighbour is not', () => {
  const use = (minute: number) => [minute < 2 ? 0.9 : 0.01, 0.8];
  expect(flagsOf(minutes(7, use), null)).toEqual([]);
  expect(flagsOf(minutes(8, use), null)).toEqual([
    { kind: 'idle-gpu', gpus: 1, since: 2 * MINUTE }
  ]);
});

test('unknown utilisation and long silences are not idleness', () => {
  const unknown = minutes(20, () => [null]);
  expect(flagsOf(unknown, null)).toEqual([]);
  expect(flagsOf([reading(0, 0), reading(30, 0)], null)).toEqual([]);
});

test('memory is flagged from nine tenths of a limit', () => {
  expect(flagsOf([reading(0)], 1000)).toEqual([
    { kind: 'memory-near-limit', used: 900, limit: 1000 }
  ]);
  expect(flagsOf([reading(0)], 1001)).toEqual([]);
  expect(flagsOf([], 1000)).toEqual([]);
});
