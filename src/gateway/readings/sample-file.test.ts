import { readFileSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../tests/support/notebooks';
import { fc } from '../../../tests/support/properties';
import { encodeSample, linesIn, RING_BYTES } from '../../core/readings/samples';
import { readLines, recordSample, samplesFolder } from './sample-file';

const [SECOND, MINUTE, DAY] = [1000, 60_000, 86_400_000];
const START = Date.UTC(2026, 0, 1);
const minutes = (count: number, start = START) => ({ start, step: MINUTE, count });
const sample = (after: number, cpu: number) => ({ time: START + after, others: { cpu } });
const fileIn = (folder: string) => path.join(folder, 'totals.v1');

test('intervals have means, gaps stay gaps, and lines with no value are left out', async () => {
  const folder = temporaryFolder();
  await recordSample(folder, { ...sample(0, 1), requested: { memory: 2 ** 40 + 1, cpu: null } });
  await recordSample(folder, sample(30 * SECOND, 2));
  await recordSample(folder, sample(3 * MINUTE, 0));
  expect(await readLines(folder, minutes(5))).toEqual([
    { metric: 'cpu', of: 'others', values: [1.5, null, null, 0, null] },
    { metric: 'memory', of: 'requested', values: [2 ** 40 + 1, null, null, null, null] }
  ]);
});

/** A ring that begins at a time of 0, so that it can be short. */
function ringOf(times: number[]): Uint8Array {
  const records = times.map(time => encodeSample({ time, others: { cpu: 0.1 } }));
  const ring = new Uint8Array(records.at(-1)!.offset + records[0].record.length);
  records.forEach(({ offset, record }) => ring.set(record, offset));
  return ring;
}

test('steady sampling leaves no gap, however short the step', () => {
  const pauses = fc.array(fc.integer({ min: 27_000, max: 55_000 }), { minLength: 2 });
  fc.assert(
    fc.property(pauses, fc.integer({ min: 1000, max: 50_000 }), (all, step) => {
      let time = 0;
      const ring = ringOf(all.map(pause => (time += pause)));
      const window = {
        start: 2 * MINUTE,
        step,
        count: Math.max(1, (time - 2 * MINUTE) / step) | 0
      };
      fc.pre(time > window.start);
      expect(new Set(linesIn(ring, window)[0].values)).toEqual(new Set([0.1]));
    })
  );
});

test('damage costs the records that it touches, and never gives a wrong figure', () => {
  const whole = ringOf(Array.from({ length: 20 }, (_, at) => at * 2 * MINUTE));
  const window = { start: 0, step: 2 * MINUTE, count: 20 };
  const damage = fc.tuple(fc.nat(whole.length - 8), fc.uint8Array({ maxLength: 8 }));
  fc.assert(
    fc.property(fc.array(damage, { maxLength: 5 }), fc.nat(50), (damages, torn) => {
      const ring = whole.slice();
      damages.forEach(([offset, bytes]) => ring.set(bytes, offset));
      const lines = linesIn(ring.subarray(0, ring.length - torn), window);
      const kept = lines.flatMap(({ values }) => values.filter(value => value !== null));
      expect(new Set(kept)).toEqual(new Set([0.1]));
      expect(kept.length).toBeGreaterThanOrEqual(19 - damages.length);
    })
  );
});

test('the file holds a week, and never grows past its ring', async () => {
  const folder = temporaryFolder();
  for (let hour = 0; hour < 24 * 20; hour += 1) {
    await recordSample(folder, sample(hour * 60 * MINUTE, Math.floor(hour / 24)));
  }
  const [{ values }] = await readLines(folder, { start: START + 11 * DAY, step: DAY, count: 9 });
  expect(values).toEqual([null, 12, 13, 14, 15, 16, 17, 18, 19]);
  expect(statSync(fileIn(folder)).size).toBeLessThanOrEqual(RING_BYTES);
});

test('writers that overlap lose nothing, even in a file that was overwritten', async () => {
  const folder = temporaryFolder({ 'totals.v1': 'not samples '.repeat(200_000) });
  expect(await readLines(folder, minutes(50))).toEqual([]);
  const counts = Array.from({ length: 50 }, (_, at) => at);
  await Promise.all(
    [...counts, ...counts].map(at => recordSample(folder, sample(at * MINUTE, at)))
  );
  expect((await readLines(folder, minutes(50)))[0].values).toEqual(counts);
});

test.runIf(process.platform === 'linux')('a full disk is a gap, not an error', async () => {
  const folder = temporaryFolder();
  symlinkSync('/dev/full', fileIn(folder));
  await recordSample(folder, sample(0, 1));
  expect(await readLines(folder, minutes(1))).toEqual([]);
});

test('a record is written as earlier versions wrote it', async () => {
  const folder = temporaryFolder();
  await recordSample(folder, { time: 1, others: { cpu: 2 }, server: { gpuMemory: 3 } });
  const file = readFileSync(fileIn(folder));
  expect([file.length, ...[0, 8, 16, 64].map(at => file.readDoubleBE(at))]).toEqual([
    76,
    1,
    2,
    NaN,
    3
  ]);
});

test('each namespace of each cluster has its own folder', () => {
  const of = (server: string, namespace: string) =>
    samplesFolder('/home', { server: new URL(server), namespace });
  const folders = [of('https://a', 'x'), of('https://a', 'local'), of('https://b', 'x')];
  expect(new Set([...folders, samplesFolder('/home', undefined)]).size).toBe(4);
});
