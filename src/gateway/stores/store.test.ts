import { expect, test } from 'vitest';
import type * as z from 'zod';
import { mangledJson, mangledText } from '../../../tests/support/mangle';
import { fc } from '../../../tests/support/properties';
import { SlipwayError } from '../../contract/errors';
import { Plan } from '../../contract/plan';
import { ResultRecord, RunRecord } from '../../contract/records';
import { parseStored } from './store';

const blob = { sha256: 'a'.repeat(64), size: 1 };
const written = { version: 1, time: 1 };
const step = { id: 'n', name: 'n', after: [], cells: [0], compute: { cpu: '1' }, keep: [] };
const plan = {
  version: 1,
  kernel: 'k',
  notebook: blob,
  bundle: blob,
  ipython: null,
  parameters: [],
  steps: [step],
  warnings: []
};
const failure = { kind: 'crash', cell: 0, status: 1, signal: null };
const files = [{ name: 'a.txt', executable: false, ...blob }];

test.each<[string, z.ZodType, object]>([
  ['plan', Plan, plan],
  [
    'run',
    RunRecord,
    {
      ...written,
      id: 'n-1',
      plan: blob,
      parameters: { a: '1' },
      place: { kind: 'local' },
      source: '/n.ipynb'
    }
  ],
  ['result', ResultRecord, { ...written, outcome: 'failed', failure, files, journal: blob }]
])('a damaged %s is read, or named with the fix', (_, schema, record) => {
  const read = (text: string) => parseStored(Buffer.from(text), schema, 'store/key');
  expect(read(JSON.stringify(record))).toMatchObject(record);
  fc.assert(
    fc.property(fc.oneof(mangledJson([record]), mangledText([JSON.stringify(record)])), text => {
      try {
        read(text);
      } catch (error) {
        expect(error).toBeInstanceOf(SlipwayError);
        expect(String(error)).toMatch(/The record store\/key is .*; (delete|upgrade) /s);
      }
    }),
    { examples: [['{"version": {"valueOf": 1, "toString": 1}}']] }
  );
});

test('the limits on input do not hold for what is stored', () => {
  const deep = JSON.parse(`${'{"a":'.repeat(300)}1${'}'.repeat(300)}`);
  const large = {
    ...plan,
    steps: [{ ...step, cells: Array(1.1e6).fill(0), compute: { affinity: deep } }]
  };
  const [read] = parseStored(Buffer.from(JSON.stringify(large)), Plan, 'store/key').steps;
  expect([read.cells.length, read.compute.affinity]).toEqual([1.1e6, deep]);
});
