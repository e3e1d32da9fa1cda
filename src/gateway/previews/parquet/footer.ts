import { type CompressionCodec, parquetMetadata, parquetSchema, type SchemaTree } from 'hyparquet';
import { CompressionCodecs } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol, readVarInt, readZigZagBigInt } from 'hyparquet/src/thrift.js';
import type { DataReader } from 'hyparquet/src/types.js';
import { KIB, MIB, type Reader } from '../content';
import { Unreadable } from '../unreadable';

const LONGEST_READ = 6 * MIB;
const MOST_GROUPS = 50;

/** One leaf column's pages in one row group. */
export interface IChunk {
  codec: CompressionCodec;
  start: number;
  end: number;
  /** Of levels: a null or an empty list counts. */
  valueCount: number;
}

export interface IFooter {
  schema: SchemaTree;
  rowCount: number;
  /** The first row groups, each with its first chunks. */
  groups: IChunk[][];
}

/** hyparquet reads past the end of a view, if its buffer goes on. */
export function readerOf(bytes: Uint8Array): DataReader {
  return { view: new DataView(new Uint8Array(bytes).buffer), offset: 0 };
}

function expectField(reader: DataReader, header: number): void {
  if (reader.view.getUint8(reader.offset++) !== header) {
    throw new Unreadable('its footer is damaged');
  }
}

/** The length of the list that is a struct's next field. */
function listLength(reader: DataReader): number {
  expectField(reader, 0x19);
  const length = reader.view.getUint8(reader.offset++) >> 4;
  return length < 15 ? length : readVarInt(reader);
}

function chunkAt(reader: DataReader): IChunk {
  const { field_3: about } = deserializeTCompactProtocol(reader);
  const [data, dictionary] = [Number(about.field_9), Number(about.field_11 ?? 0)];
  const start = dictionary > 0 && (dictionary < data || !data) ? dictionary : data;
  return {
    codec: CompressionCodecs[about.field_4],
    start,
    end: start + Number(about.field_7),
    valueCount: Number(about.field_5)
  };
}

/** hyparquet takes only whole footers, so it gets one that ends after the number of rows. */
function schemaIn(fields: Buffer): SchemaTree {
  const ending = Buffer.from('\x19\x0c\0....PAR1', 'latin1');
  ending.writeUInt32LE(fields.length + 3, 3);
  const { buffer } = new Uint8Array(Buffer.concat([fields, ending]));
  // Its search for geometry never ends in some damaged schemas.
  return parquetSchema(parquetMetadata(buffer, { geoparquet: false }));
}

/** With `isLast`, any groups will do. Otherwise it throws unless they hold `rows`. */
function parse(bytes: Buffer, leaves: number, rows: number, isLast: boolean): IFooter {
  const reader = readerOf(bytes);
  expectField(reader, 0x15);
  readVarInt(reader);
  for (let left = listLength(reader); left > 0; left--) {
    deserializeTCompactProtocol(reader);
  }
  expectField(reader, 0x16);
  const rowCount = Number(readZigZagBigInt(reader));
  const fields = bytes.subarray(0, reader.offset);
  const groups: IChunk[][] = [];
  try {
    const count = Math.min(listLength(reader), MOST_GROUPS);
    for (let held = 0; groups.length < count;) {
      const width = listLength(reader);
      const chunks = Array.from({ length: Math.min(width, leaves) }, () => chunkAt(reader));
      groups.push(chunks);
      held += Math.min(...chunks.map(({ valueCount }) => valueCount));
      if (held >= rows) {
        break;
      }
      // The other chunks, and then the group's other fields.
      for (let left = width - chunks.length + 1; left > 0; left--) {
        deserializeTCompactProtocol(reader);
      }
    }
  } catch (error) {
    if (!isLast || !groups.length) {
      throw error;
    }
  }
  return { schema: schemaIn(fields), rowCount, groups };
}

/**
 * The footer of a wide file with many row groups is itself larger than a preview may read. Its
 * start has all that is needed. Null if even that is too long.
 */
export async function readFooter(
  file: Reader,
  leaves: number,
  rows: number
): Promise<IFooter | null> {
  const ending = await file.read(Math.max(file.size - 8, 0), file.size);
  if (ending.toString('latin1', 4) !== 'PAR1') {
    const isEncrypted = ending.toString('latin1', 4) === 'PARE';
    throw new Unreadable(isEncrypted ? 'it is encrypted' : 'its end is missing');
  }
  const length = ending.readUInt32LE();
  const start = file.size - 8 - length;
  for (let wanted = 96 * KIB; ; wanted *= 4) {
    const taken = Math.min(wanted, length, LONGEST_READ);
    const isLast = taken === length || taken === LONGEST_READ;
    const bytes = await file.read(start, start + taken);
    try {
      return parse(bytes, leaves, rows, isLast);
    } catch {
      if (taken === length) {
        throw new Unreadable('its footer is damaged');
      }
      if (isLast) {
        return null;
      }
    }
  }
}
