import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { countingRow, preview, tableOf } from '../../../../tests/support/previews';
import { REPOSITORY } from '../../../../tests/support/project';
import { fc } from '../../../../tests/support/properties';
import { SlipwayError } from '../../../contract/errors';
import { lz4Start, snappyStart } from './lz';

const CODECS = ['none', 'snappy', 'gzip', 'brotli', 'zstd', 'lz4'];

/** Written by pyarrow, through `parquet_files.py recorded`. */
const recorded = (name: string) =>
  readFileSync(path.join(REPOSITORY, 'tests/recordings/parquet', `${name}.parquet`));

test('every type shows exactly, in a file without an extension', async () => {
  const { columns, rows } = tableOf(await preview('output', recorded('types')));
  expect(columns.map(({ type }, at) => [type, rows[0][at], rows[1][at]])).toEqual([
    ['int64', '9223372036854775807', '-9223372036854775808'],
    ['uint64', '18446744073709551615', '0'],
    ['uint32', '4294967295', '0'],
    ['int8', '-128', '127'],
    ['float16', '0.1', '-2.0'],
    ['float32', '0.1', 'NaN'],
    ['float64', '0.3333333333333333', '-inf'],
    ['decimal(38, 9)', '12345678901234567890.123456789', '-0.000000001'],
    ['bool', 'true', 'false'],
    ['string', 'naïve 表', ''],
    ['binary', '0x00ff', 'plain'],
    ['uuid', '00000000-0000-0000-0000-000000000001', 'ffffffff-ffff-ffff-ffff-ffffffffffff'],
    ['date', '2024-02-29', '0001-01-01'],
    ['time[us]', '23:59:59.000001', '00:00:00'],
    ['timestamp[ns]', '2023-11-14 22:13:20.123456789', '1969-12-31 23:59:59.999999999'],
    ['timestamp[ms, UTC]', '2023-11-14 22:13:20.120Z', '1970-01-01 00:00:00Z'],
    ['list<list<int64>>', '[[1, null], []]', '[]'],
    [
      'struct<x: int64, tags: list<string>>',
      '{"x": 9007199254740993, "tags": ["a\\"b"]}',
      '{"x": null, "tags": null}'
    ],
    ['map<int32, string>', '{2: "b", 1: null}', '{}'],
    ['null', null, null]
  ]);
  expect(rows[2]).toEqual(columns.map(() => null));
});

test("Spark's old timestamps keep their nanoseconds", async () => {
  expect(tableOf(await preview('a.parquet', recorded('int96'))).rows.flat()).toEqual([
    '2023-11-14 22:13:20.123456789',
    '1969-12-31 23:59:59.999999999',
    null
  ]);
});

test.each(CODECS)('rows run on through pages and row groups: %s', async codec => {
  const { rows, rowCount } = tableOf(await preview('a.parquet', recorded(codec)));
  expect(rowCount).toBe(120);
  expect(rows).toEqual(Array.from({ length: 120 }, (_, n) => countingRow(n)));
});

test('a table without rows still has its schema', async () => {
  const { columns, rows } = tableOf(await preview('a.parquet', recorded('empty')));
  expect([columns.length, rows]).toEqual([5, []]);
});

test('a file that is cut off is refused', async () => {
  await expect(preview('a.parquet', recorded('snappy').subarray(0, 900))).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringMatching(/^a\.parquet cannot be read \(its end is missing\); /)
  });
});

test('a damaged column spoils only itself', async () => {
  const made = await preview('a.parquet', Buffer.from(recorded('gzip')).fill(0xff, 30, 60));
  expect(tableOf(made).rows[1]).toEqual(countingRow(1).slice(1));
  expect(made.notes).toEqual([expect.stringMatching(/^Left out, because .*: n\.$/)]);
});

test('a schema with a negative number of fields is got through', async () => {
  const bytes = recorded('brotli');
  bytes[bytes.indexOf('list\x15') + 5] = 7;
  expect(tableOf(await preview('a.parquet', bytes)).rows[1].slice(0, 4)).toEqual(
    countingRow(1).slice(0, 4)
  );
});

test('any damage gives a table or a refusal', async () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('types', ...CODECS), damage, async (name, changes) => {
      const bytes = recorded(name);
      changes.forEach(([at, byte]) => (bytes[8 + (at % (bytes.length - 8))] = byte));
      const outcome = await preview('a.parquet', bytes).catch((error: unknown) => error);
      expect(outcome).toMatchObject(
        outcome instanceof SlipwayError ? { code: 'invalid' } : { kind: 'table' }
      );
    })
  );
});

test('the start of a compressed block gives a start of its content, wherever it is cut', () => {
  const content = 'abcabcabcabcXY';
  const lz4 = '\x35abc\x03\x00\x20XY';
  const blocks: [string, (input: Buffer) => Buffer][] = [
    ['\x0e\x08abc\x15\x03\x04XY', input => snappyStart(input, 99)],
    [lz4, input => lz4Start(input, 99, false)],
    [`\0\0\0\x0e\0\0\0\x09${lz4}`, input => lz4Start(input, 99, true)]
  ];
  for (const [block, unpack] of blocks) {
    const starts = [...block].map(
      (_, at) => `${unpack(Buffer.from(block.slice(0, at + 1), 'latin1'))}`
    );
    expect(starts.filter(start => !content.startsWith(start))).toEqual([]);
    expect(starts.at(-1)).toBe(content);
  }
});
