import { Readable } from 'node:stream';
import { type Entry, fromRandomAccessReaderPromise, RandomAccessReader } from 'yauzl';
import type { Reader } from './content';
import { inflateStart } from './inflate';

const MOST_ENTRIES = 2000;

export interface IZipEntry {
  name: string;
  size: number;
  /** At most its first `length` bytes. */
  start(length: number): Promise<Buffer>;
}

class Ranges extends RandomAccessReader {
  constructor(private readonly file: Reader) {
    super();
  }

  override _readStreamForRange(start: number, end: number): Readable {
    const { file } = this;
    return Readable.from(
      (async function* () {
        yield await file.readAhead(start, end);
      })()
    );
  }
}

/** The first entries of a zip file's directory, and how many it has. */
export async function zipDirectory(file: Reader): Promise<{ entries: IZipEntry[]; count: number }> {
  const zip = await fromRandomAccessReaderPromise(new Ranges(file), file.size, {
    autoClose: false,
    // Nothing is unpacked, so no name can do harm.
    decodeStrings: false
  });
  const start = async (entry: Entry, length: number) => {
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
    const end = fileDataStart + Math.min(entry.compressedSize, length + 1024);
    const data = await file.read(fileDataStart, end);
    return entry.compressionMethod
      ? inflateStart('deflate', data, length)
      : data.subarray(0, length);
  };
  const entries: IZipEntry[] = [];
  for await (const entry of zip.eachEntry()) {
    entries.push({
      name: entry.fileNameRaw.toString(),
      size: entry.uncompressedSize,
      start: length => start(entry, length)
    });
    if (entries.length === MOST_ENTRIES) {
      break;
    }
  }
  return { entries, count: zip.entryCount };
}
