import zlib from 'node:zlib';
import { startOf } from '../io/http';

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
