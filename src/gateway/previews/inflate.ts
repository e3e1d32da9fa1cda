import type { Readable } from 'node:stream';
import zlib from 'node:zlib';

/** At most the first `length` bytes of a stream, which is then closed. */
async function startOf(stream: Readable, length: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= length) {
      break;
    }
  }
  return Buffer.concat(chunks, Math.min(size, length));
}

/** As much as the start of a compressed stream gives, up to `length`. A whole one must be sound. */
export function inflateStart(
  codec: 'gzip' | 'deflate' | 'brotli',
  input: Uint8Array,
  length: number,
  isWhole = false
): Promise<Buffer> {
  const { Z_FINISH, Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH } = zlib.constants;
  const options = { finishFlush: isWhole ? Z_FINISH : Z_SYNC_FLUSH };
  const stream = {
    gzip: () => zlib.createGunzip(options),
    deflate: () => zlib.createInflateRaw(options),
    brotli: () => zlib.createBrotliDecompress({ finishFlush: BROTLI_OPERATION_FLUSH })
  }[codec]();
  return startOf(stream.end(input), length);
}
