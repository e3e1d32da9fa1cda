import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import type * as z from 'zod';
import { SlipwayError } from '../../contract/errors';
import type { BlobRef } from '../../contract/plan';
import { hashIn, keys } from '../../core/store/layout';
import { sha256, sha256OfFile } from '../io/files';
import type { Chunks } from '../io/http';
import { type IStore, parseStored, writeMark } from './store';

/** Up to this, a blob is sent from memory. */
export const SMALL_BYTES = 8 << 20;
/** Below this, asking whether the store has it costs as much as sending it. */
export const TINY_BYTES = 16 << 10;

/** Whether the store has the object. No record may name a blob yet, so a mark keeps cleaning off it. */
export async function reuses(store: IStore, key: string): Promise<boolean> {
  const isThere = await store.exists(key);
  if (isThere && key.startsWith(keys.blobs)) {
    await writeMark(store, keys.touched(hashIn(key)!));
  }
  return isThere;
}

export async function putBytes(store: IStore, bytes: Buffer): Promise<BlobRef> {
  const blob = { sha256: sha256(bytes), size: bytes.length };
  if (bytes.length < TINY_BYTES || !(await reuses(store, keys.blob(blob.sha256)))) {
    await store.write(keys.blob(blob.sha256), bytes);
  }
  return blob;
}

export function putJson(store: IStore, value: unknown): Promise<BlobRef> {
  return putBytes(store, Buffer.from(JSON.stringify(value)));
}

export async function putFile(store: IStore, file: string): Promise<BlobRef> {
  const { size } = await stat(file);
  if (size <= SMALL_BYTES) {
    return putBytes(store, await readFile(file));
  }
  const blob = { sha256: await sha256OfFile(file), size };
  if (!(await reuses(store, keys.blob(blob.sha256)))) {
    const changed = `${file} changed while it was being bundled; wait until it is written, then run again.`;
    const chunks = verified(createReadStream(file, { highWaterMark: 1 << 20 }), blob, changed);
    await store.write(keys.blob(blob.sha256), { size, chunks });
  }
  return blob;
}

/** The blob's bytes. Reading fails before the last of them if they are not what was stored. */
export async function openBlob(store: IStore, blob: BlobRef): Promise<Chunks> {
  const chunks = await store.read(keys.blob(blob.sha256));
  if (!chunks) {
    throw missingBlob(store, blob);
  }
  return verified(
    chunks,
    blob,
    `${blobUri(store, blob)} is damaged; delete it and run the notebook again.`
  );
}

export function missingBlob(store: IStore, blob: BlobRef): SlipwayError {
  return new SlipwayError(
    'not-found',
    `${blobUri(store, blob)} is missing from the store; run the notebook again.`
  );
}

export async function blobText(store: IStore, blob: BlobRef): Promise<string> {
  return (await buffer(await openBlob(store, blob))).toString();
}

export async function readBlobJson<S extends z.ZodType>(
  store: IStore,
  blob: BlobRef,
  schema: S
): Promise<z.output<S>> {
  return parseStored(await buffer(await openBlob(store, blob)), schema, blobUri(store, blob));
}

export function blobUri(store: IStore, blob: BlobRef): string {
  const uri = `${store.uri}/${keys.blob(blob.sha256)}`;
  return isAbsolute(uri) ? pathToFileURL(uri).href : uri;
}

/** The last chunk is held until the hash is known, so wrong bytes never arrive whole. */
export async function* verified(chunks: Chunks, blob: BlobRef, complaint: string): Chunks {
  const hash = createHash('sha256');
  let held: Buffer | null = null;
  let size = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    size += chunk.length;
    if (size > blob.size) {
      break;
    }
    if (held) {
      yield held;
    }
    held = chunk;
  }
  if (hash.digest('hex') !== blob.sha256) {
    throw new SlipwayError('invalid', complaint);
  }
  if (held) {
    yield held;
  }
}
