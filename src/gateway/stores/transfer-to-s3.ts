import { createHash, getFips, type Hash } from 'node:crypto';
import { isOutage } from '../../contract/errors';
import type { S3Store } from './s3';
import { type IPart, MOST_PARTS, Upload } from './s3-upload';
import { Overtaken } from './store';
import type { Source } from './transfer-source';

/** No other writer of a store cuts parts of this size, which tells our uploads from theirs. */
const PART_BYTES = (8 << 20) + 4096;
const BYTES_IN_FLIGHT = 4 * PART_BYTES;

/** The parts that arrived without a gap, and the hash of their bytes. */
interface IStand {
  id: string;
  etags: string[];
  hash: Hash;
}

/** With these, this process goes on without reading the source again. A hash cannot be stored. */
const interrupted = new Map<string, IStand>();

/** Upload in parts, going on with an unfinished upload. Only verified bytes are joined. */
export async function receiveOnS3(
  store: S3Store,
  key: string,
  source: Source,
  reached: (bytes: number) => void
): Promise<void> {
  const { size, sha256 } = source.blob;
  const partBytes = PART_BYTES * Math.ceil(size / MOST_PARTS / PART_BYTES);
  const name = `${store.client.location.endpoint} ${store.uri}/${key} ${sha256}`;
  const earlier = await unfinished(store, key, size, partBytes);
  const known = interrupted.get(name);
  interrupted.delete(name);
  const id = known?.id ?? (earlier[0]?.upload ?? (await Upload.begin(store.client, key))).id;
  const upload = new Upload(store.client, key, id);
  const stand = known ?? { id, etags: [], hash: createHash('sha256') };
  const held = earlier.find(other => other.upload.id === id)?.parts;
  try {
    await sendParts(upload, source, { stand, partBytes, held, reached });
    await upload.finish(stand.etags);
  } catch (error) {
    if (error instanceof Overtaken) {
      throw error;
    }
    if (isOutage(error) || source.signal.aborted) {
      interrupted.set(name, stand);
    } else {
      await upload.abort().catch(() => undefined);
    }
    throw error;
  }
  const spare = earlier.filter(other => other.upload.id !== id);
  await Promise.allSettled(spare.map(other => other.upload.abort()));
}

/** Our own unfinished uploads of the key, the furthest first. */
async function unfinished(store: S3Store, key: string, size: number, partBytes: number) {
  const uploads = await Promise.all(
    (await Upload.of(store.client, key)).map(async upload => ({
      upload,
      parts: await upload.parts()
    }))
  );
  const fits = ([index, part]: [number, IPart]) =>
    part.size === Math.min(partBytes, size - index * partBytes);
  return uploads
    .filter(({ parts }) => parts.size && [...parts].every(fits))
    .sort((a, b) => b.parts.size - a.parts.size);
}

interface ISending {
  /** Moves on as parts arrive. */
  stand: IStand;
  partBytes: number;
  held?: Map<number, IPart>;
  reached(bytes: number): void;
}

async function sendParts(upload: Upload, source: Source, sending: ISending): Promise<void> {
  const { stand, partBytes, held, reached } = sending;
  const { size, sha256 } = source.blob;
  const hash = stand.hash.copy();
  const flying: Promise<{ etag: string; hash: Hash; buffer: Buffer }>[] = [];
  /** Waits for the oldest part, and returns its buffer for another. */
  const land = async () => {
    const part = await flying[0];
    void flying.shift();
    stand.etags.push(part.etag);
    stand.hash = part.hash;
    reached(Math.min(stand.etags.length * partBytes, size));
    return part.buffer;
  };
  const launch = (buffer: Buffer, length: number) => {
    const index = stand.etags.length + flying.length;
    const body = buffer.subarray(0, length);
    const after = hash.update(body).copy();
    const there = held?.get(index);
    const sent =
      there && isSame(there, body)
        ? Promise.resolve(there.etag)
        : upload.put(index, body, source.signal);
    const part = sent.then(etag => ({ etag, hash: after, buffer }));
    // It is awaited in its turn.
    part.catch(() => undefined);
    flying.push(part);
  };

  let position = Math.min(stand.etags.length * partBytes, size);
  reached(position);
  try {
    let buffer: Buffer | null = null;
    let filled = 0;
    for await (const chunk of source.chunks(position)) {
      source.signal.throwIfAborted();
      if (position + chunk.length > size) {
        throw source.damaged();
      }
      for (let taken = 0; taken < chunk.length;) {
        const isFull = flying.length && flying.length * partBytes >= BYTES_IN_FLIGHT;
        buffer ??= isFull ? await land() : Buffer.allocUnsafe(Math.min(partBytes, size - position));
        const copied = chunk.copy(buffer, filled, taken);
        [taken, filled, position] = [taken + copied, filled + copied, position + copied];
        if (filled === partBytes || position === size) {
          launch(buffer, filled);
          [buffer, filled] = [null, 0];
        }
      }
    }
    if (position !== size || hash.digest('hex') !== sha256) {
      throw source.damaged();
    }
    while (flying.length) {
      await land();
    }
  } catch (error) {
    // Parts on their way still count, and none may arrive after an abort.
    await Promise.allSettled(flying);
    try {
      while (flying.length) {
        await land();
      }
    } catch {
      // The first failure is the one to tell.
    }
    throw error;
  }
}

/** A part's ETag is its MD5. Where it is not, as under some encryption, the part is sent again. */
function isSame(part: IPart, body: Buffer): boolean {
  return !getFips() && part.etag === `"${createHash('md5').update(body).digest('hex')}"`;
}
