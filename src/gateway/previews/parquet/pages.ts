import type { SchemaElement } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import type { DataReader, PageHeader } from 'hyparquet/src/types.js';
import { KIB, MIB, type Reader } from '../content';
import { Unreadable } from '../unreadable';
import { unpackStart } from './codecs';
import { LARGEST_UNPACKED, readRuns, readValues, SCATTERED, TooLarge } from './encodings';
import { type IChunk, readerOf } from './footer';

const FIRST_READ = 16 * KIB;
const MOST_VALUES = 200_000;
const MOST_SCATTERED = 1_100_000;

/** A column that holds values, and not other columns. */
export interface ILeaf {
  element: SchemaElement;
  path: string[];
  maxDefinition: number;
  maxRepetition: number;
}

/** A leaf's first rows. `values` has only those that are not null. */
export interface ILeafRows {
  rows: number;
  definitions: number[];
  repetitions: number[];
  values: unknown[];
}

interface IPage {
  header: PageHeader;
  start: number;
}

const widthOf = (level: number) => 32 - Math.clz32(level);

/** Reads a column chunk's first rows from the starts of its pages, within an allowance. */
export class ChunkReader {
  /** How far each page has been read, by its start. */
  private readonly reached = new Map<number, number>();

  constructor(
    private readonly file: Reader,
    private readonly chunk: IChunk,
    private readonly leaf: ILeaf,
    private allowance: number
  ) {}

  async rows(wanted: number): Promise<ILeafRows> {
    const found: ILeafRows = { rows: 0, definitions: [], repetitions: [], values: [] };
    let dictionary: IPage | undefined;
    // Only the start of another row shows that a list has ended.
    for (
      let at = this.chunk.start, seen = 0, isDone = false;
      seen < this.chunk.valueCount && !isDone;
    ) {
      const page = await this.pageAt(at);
      const { type, data_page_header, data_page_header_v2, compressed_page_size } = page.header;
      const count = (data_page_header ?? data_page_header_v2)?.num_values ?? 0;
      if (type === 'DICTIONARY_PAGE') {
        dictionary = page;
      } else if (count > 0) {
        const taken = await this.take(page, dictionary, wanted, found);
        isDone = taken < count || (!this.leaf.maxRepetition && found.rows === wanted);
      }
      seen += Math.max(count, 0);
      at = page.start + compressed_page_size;
    }
    return found;
  }

  /** Up to `length` bytes from `start`, and fewer if the allowance ends first. */
  private read(start: number, length: number): Promise<Buffer> {
    const covered = Math.max(
      0,
      ...[...this.reached].map(([from, to]) => (from <= start ? to - start : 0))
    );
    const taken = Math.min(length, covered + this.allowance, this.file.size - start);
    if (taken > covered) {
      this.allowance -= taken - covered;
      this.reached.set(start, start + taken);
    }
    return this.file.read(start, start + taken);
  }

  private async pageAt(at: number): Promise<IPage> {
    if (!(at < this.chunk.end)) {
      throw new Unreadable('its pages hold fewer values than its footer says');
    }
    for (let length = FIRST_READ; ; length *= 8) {
      const wanted = Math.min(length, this.chunk.end - at);
      const reader = readerOf(await this.read(at, wanted));
      try {
        const header = parquetHeader(reader);
        if (header.type && header.compressed_page_size >= 0 && header.uncompressed_page_size >= 0) {
          return { header, start: at + reader.offset };
        }
      } catch {
        if (reader.view.byteLength < wanted) {
          throw new TooLarge();
        }
        if (wanted === length && length < MIB) {
          continue;
        }
      }
      throw new Unreadable('a page is damaged');
    }
  }

  /** Gives `decode` more and more of a page, until that does not run out of bytes. */
  private async decoded<Result>(
    page: IPage,
    decode: (reader: DataReader) => Result
  ): Promise<Result> {
    const {
      compressed_page_size: size,
      uncompressed_page_size,
      data_page_header_v2: v2
    } = page.header;
    // The second kind of page leaves its levels as they are.
    const plain = v2 ? v2.repetition_levels_byte_length + v2.definition_levels_byte_length : 0;
    const codec = v2?.is_compressed === false ? 'UNCOMPRESSED' : this.chunk.codec;
    for (let length = FIRST_READ - KIB; length < LARGEST_UNPACKED; length *= 3) {
      const wanted = Math.min(length, size);
      const packed = await this.read(page.start, wanted);
      const most = Math.min(8 * length, uncompressed_page_size - plain, LARGEST_UNPACKED);
      const rest = await unpackStart(codec, packed.subarray(plain), size - plain, most);
      try {
        return decode(readerOf(Buffer.concat([packed.subarray(0, plain), rest])));
      } catch (error) {
        if (!(error instanceof RangeError)) {
          throw error;
        }
        if (
          most === LARGEST_UNPACKED ||
          (packed.length < wanted && (rest.length < most || !most))
        ) {
          throw new TooLarge();
        }
        if (most === uncompressed_page_size - plain && wanted === size) {
          throw packed.length < size ? new TooLarge() : new Unreadable('a page is damaged');
        }
      }
    }
    throw new Unreadable('a page is damaged');
  }

  /** Adds a page's part of the wanted rows to `found`, and tells how many levels that took. */
  private async take(page: IPage, dictionary: IPage | undefined, wanted: number, found: ILeafRows) {
    const { element, maxDefinition, maxRepetition } = this.leaf;
    const { data_page_header, data_page_header_v2: v2 } = page.header;
    const { num_values: count, encoding } = (data_page_header ?? v2)!;
    const isScattered = SCATTERED.includes(encoding);
    if (isScattered && count > MOST_SCATTERED) {
      throw new TooLarge();
    }
    const part = await this.decoded(page, reader => {
      const levels = (max: number, length: number | undefined, taken: number) => {
        if (max && !v2) {
          length = reader.view.getUint32(reader.offset, true);
          reader.offset += 4;
        }
        const numbers = readRuns({ ...reader }, widthOf(max), taken);
        reader.offset += length ?? 0;
        return numbers;
      };
      const room = maxRepetition ? MOST_VALUES - found.repetitions.length : wanted - found.rows;
      const all = levels(maxRepetition, v2?.repetition_levels_byte_length, Math.min(count, room));
      let [taken, rows] = [0, found.rows];
      for (; taken < all.length && (all[taken] > 0 || rows < wanted); taken++) {
        rows += Number(all[taken] === 0);
      }
      if (maxRepetition && taken === room && taken < count) {
        throw new TooLarge();
      }
      const definitions = levels(
        maxDefinition,
        v2?.definition_levels_byte_length,
        isScattered ? count : taken
      );
      const defined = (end: number) =>
        definitions.subarray(0, end).filter(it => it === maxDefinition).length;
      const needed = defined(taken);
      const values = encoding.endsWith('_DICTIONARY')
        ? Array.from(
            readRuns(reader, needed && Math.min(reader.view.getUint8(reader.offset++), 32), needed)
          )
        : readValues(reader, encoding, element, needed && defined(count), needed).slice(0, needed);
      return {
        rows,
        repetitions: all.subarray(0, taken),
        definitions: definitions.subarray(0, taken),
        values
      };
    });
    found.rows = part.rows;
    found.repetitions = found.repetitions.concat(Array.from(part.repetitions));
    found.definitions = found.definitions.concat(Array.from(part.definitions));
    found.values = found.values.concat(
      encoding.endsWith('_DICTIONARY')
        ? await this.lookUp(dictionary, part.values as number[])
        : part.values
    );
    return part.repetitions.length;
  }

  /** Writers list values as they meet them, so the first rows need only a dictionary's start. */
  private async lookUp(dictionary: IPage | undefined, indexes: number[]): Promise<unknown[]> {
    const count = indexes.reduce((most, index) => Math.max(most, index + 1), 0);
    if (!count) {
      return [];
    }
    if (!dictionary || !(count <= (dictionary.header.dictionary_page_header?.num_values ?? 0))) {
      throw new Unreadable('its dictionary is damaged');
    }
    if (count > MOST_SCATTERED) {
      throw new TooLarge();
    }
    const entries = await this.decoded(dictionary, reader =>
      readValues(reader, 'PLAIN', this.leaf.element, count)
    );
    return indexes.map(index => entries[index]);
  }
}
