/** Reads a picked file, and refuses it if it is no longer the one that was picked. */

import { createHash } from 'node:crypto';
import { constants, open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { SlipwayError } from '../../contract/errors';
import type { BlobRef } from '../../contract/plan';
import { hasSecretName } from '../../core/bundle/secrets';
import { keys } from '../../core/store/layout';
import { errorCode } from '../io/files';
import type { Chunks } from '../io/http';
import { SMALL_BYTES, verified } from '../stores/blobs';
import type { IStore } from '../stores/store';
import { inspect, type IStampedFile, isUnchanged } from './disk';
import type { IHashed } from './hash-cache';
import { isKey, mayBeKeyFile } from './key-files';
import { readingRefusal, refusal } from './refusals';

const CHUNK_BYTES = 1 << 20;

export async function hashFile(file: IStampedFile): Promise<IHashed> {
  const { path, name, size, mtimeMs, ctimeMs, ino, executable } = file;
  const hash = createHash('sha256');
  const searched: Buffer[] | null = mayBeKeyFile(path, size) ? [] : null;
  for await (const chunk of chunksOf(file)) {
    hash.update(chunk);
    searched?.push(chunk);
  }
  const isHarmless = !hasSecretName(name) && !(searched && isKey(Buffer.concat(searched)));
  return { path, size, mtimeMs, ctimeMs, ino, sha256: hash.digest('hex'), executable, isHarmless };
}

export async function sendFile(store: IStore, file: IStampedFile, blob: BlobRef): Promise<void> {
  const chunks = verified(chunksOf(file), blob, refusal(file.name, 'changed').message);
  const content = blob.size <= SMALL_BYTES ? await buffer(chunks) : { size: blob.size, chunks };
  await store.write(keys.blob(blob.sha256), content);
}

export function requireUnchanged(file: IStampedFile): void {
  const now = inspect(file.path, true);
  if (typeof now === 'string') {
    throw readingRefusal(file.name, now);
  }
  if (!isUnchanged(file, now)) {
    throw refusal(file.name, 'changed');
  }
}

async function* chunksOf(file: IStampedFile): Chunks {
  try {
    // A pipe that has taken the file's place would never open otherwise.
    const handle = await open(file.path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      requireUnchanged(file);
      for (let left = file.size; left > 0;) {
        const { buffer, bytesRead } = await handle.read(
          Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES))
        );
        if (bytesRead === 0) {
          throw refusal(file.name, 'changed');
        }
        left -= bytesRead;
        if (left === 0) {
          requireUnchanged(file);
        }
        yield buffer.subarray(0, bytesRead);
      }
    } finally {
      await handle.close();
    }
  } catch (error) {
    throw error instanceof SlipwayError ? error : readingRefusal(file.name, errorCode(error));
  }
}
