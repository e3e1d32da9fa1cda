import { Decompress } from 'fzstd';
import type { CompressionCodec } from 'hyparquet';
import { inflateStart } from '../inflate';
import { Unreadable } from '../unreadable';
import { lz4Start, snappyStart } from './lz';

const FULL = new Error('full');
/** The decoder sets aside as much as a frame says that it looks back. */
const LARGEST_WINDOW = 2 ** 27;

function zstdWindow(input: Buffer): number {
  const [descriptor, window] = [input[4], input[5]];
  if (!(descriptor & 0x20)) {
    return 2 ** (10 + (window >> 3));
  }
  const bytes = Math.min(1 << (descriptor >> 6), 6);
  return input.readUIntLE(5 + [0, 1, 2, 4][descriptor & 3], bytes);
}

function zstdStart(input: Buffer, length: number, isWhole: boolean): Buffer {
  if (zstdWindow(input) > LARGEST_WINDOW) {
    throw new Unreadable('a page takes too much memory to unpack');
  }
  const blocks: Uint8Array[] = [];
  let size = 0;
  try {
    new Decompress(block => {
      blocks.push(block);
      size += block.length;
      if (size >= length) {
        throw FULL;
      }
    }).push(input, isWhole);
  } catch (error) {
    if (error !== FULL) {
      throw error;
    }
  }
  return Buffer.concat(blocks, Math.min(size, length));
}

/** As much as the start of a page gives, up to `length`. `size` is that of all of it, packed. */
export async function unpackStart(
  codec: CompressionCodec,
  input: Buffer,
  size: number,
  length: number
): Promise<Buffer> {
  if (codec === 'UNCOMPRESSED' || !input.length || !length) {
    return input.subarray(0, length);
  }
  switch (codec) {
    case 'SNAPPY':
      return snappyStart(input, length);
    case 'GZIP':
      return inflateStart('gzip', input, length);
    case 'BROTLI':
      return inflateStart('brotli', input, length);
    case 'ZSTD':
      return zstdStart(input, length, input.length === size);
    case 'LZ4_RAW':
      return lz4Start(input, length, false);
    case 'LZ4':
      // Writers disagree on what this one means.
      return lz4Start(
        input,
        length,
        input.length > 8 && input[0] < 16 && input.readUInt32BE(4) <= size - 8
      );
    default:
      throw new Unreadable(`it is compressed with ${codec ?? 'an unknown codec'}`);
  }
}
