import type { SchemaElement } from 'hyparquet';
import { deltaBinaryUnpack, deltaLengthByteArray } from 'hyparquet/src/delta.js';
import { byteStreamSplit } from 'hyparquet/src/encoding.js';
import { readPlain } from 'hyparquet/src/plain.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import type { DataReader, Encoding } from 'hyparquet/src/types.js';
import { MIB } from '../content';
import { Unreadable } from '../unreadable';

export const LARGEST_UNPACKED = 32 * MIB;

/** The rows that were asked for take more than may be read. */
export class TooLarge extends Error {}

/** In these, the first value cannot be found without knowing how many there are. */
export const SCATTERED: Encoding[] = [
  'BYTE_STREAM_SPLIT',
  'DELTA_LENGTH_BYTE_ARRAY',
  'DELTA_BYTE_ARRAY'
];

/**
 * The first numbers of Parquet's mix of runs and packed bits. hyparquet finishes each run, and one
 * run may be a whole column.
 */
export function readRuns(reader: DataReader, width: number, count: number): Uint32Array {
  const numbers = new Uint32Array(count);
  const { view } = reader;
  for (let at = 0; at < count && width > 0;) {
    const header = readVarInt(reader) >>> 0;
    const isPacked = header % 2 === 1;
    const length = Math.floor(header / 2) * (isPacked ? 8 : 1);
    const numberAt = (first: number) => {
      let number = 0;
      for (let bit = 0; bit < width; bit++) {
        number |=
          ((view.getUint8(reader.offset + ((first + bit) >>> 3)) >> ((first + bit) & 7)) & 1) <<
          bit;
      }
      return number;
    };
    if (isPacked) {
      for (let index = 0; index < length && at + index < count; index++) {
        numbers[at + index] = numberAt(index * width);
      }
    } else {
      numbers.fill(numberAt(0), at, at + length);
    }
    reader.offset += isPacked ? (length * width) / 8 : Math.ceil(width / 8);
    at += length;
  }
  return numbers;
}

/** hyparquet's own builds every value, and fills in zeros where a page is cut off. */
function readSharingPrefixes(reader: DataReader, count: number, needed: number): Uint8Array[] {
  const shared = new Int32Array(count);
  const endings = new Array<Uint8Array>(count);
  deltaBinaryUnpack(reader, count, shared);
  deltaLengthByteArray(reader, count, endings);
  let [last, total] = [Buffer.alloc(0), 0];
  return endings.slice(0, needed).map((ending, at) => {
    last = Buffer.concat([last.subarray(0, shared[at]), ending]);
    total += last.length;
    if (total > LARGEST_UNPACKED) {
      throw new TooLarge();
    }
    return last;
  });
}

/** At least the first `needed` of `count` values, as stored. Too few bytes is a RangeError. */
export function readValues(
  reader: DataReader,
  encoding: Encoding,
  { type, type_length }: SchemaElement,
  count: number,
  needed = count
): unknown[] {
  const values = new Array<Uint8Array>(count);
  if (!count) {
    return values;
  }
  switch (encoding) {
    case 'PLAIN':
      return Array.from<unknown>(readPlain(reader, type!, count, type_length));
    case 'RLE':
      reader.offset += 4;
      return Array.from(readRuns(reader, 1, count), Boolean);
    case 'BYTE_STREAM_SPLIT':
      return Array.from<unknown>(byteStreamSplit(reader, count, type!, type_length));
    case 'DELTA_BINARY_PACKED': {
      const numbers = type === 'INT32' ? new Int32Array(count) : new BigInt64Array(count);
      deltaBinaryUnpack(reader, count, numbers);
      return Array.from<unknown>(numbers);
    }
    case 'DELTA_LENGTH_BYTE_ARRAY':
      deltaLengthByteArray(reader, count, values);
      return values;
    case 'DELTA_BYTE_ARRAY':
      return readSharingPrefixes(reader, count, needed);
    default:
      throw new Unreadable(`it is encoded as ${encoding ?? 'something unknown'}`);
  }
}
