import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { BlobRef } from '../../contract/plan';
import { keys } from '../../core/store/layout';
import { reuses } from './blobs';
import { FolderStore } from './folder';
import { PorterStore } from './porter';
import { S3Store } from './s3';
import { type IStore, Overtaken } from './store';
import { Source } from './transfer-source';
import { receiveInFolder } from './transfer-to-folder';
import { receiveAtPorter } from './transfer-to-porter';
import { receiveOnS3 } from './transfer-to-s3';

/** Up to this size an object moves in one piece. */
export const WHOLE_BYTES = 8 << 20;
const MOST_AT_ONCE = 16;
const MEMORY_BYTES = 96 << 20;
/** The ranges that are read ahead and the parts that are on their way. */
const MEMORY_OF_LARGE_BYTES = 72 << 20;
const MOST_TRIES = 4;

/** Bytes of the objects that the other store lacks. What an earlier call moved counts as done. */
export interface IProgress {
  done: number;
  total: number;
}

export interface ITransferOptions {
  /** Ends the transfer with the signal's reason. It can be resumed. */
  signal?: AbortSignal;
  progress?(progress: IProgress): void;
}

export interface IItem {
  blob: BlobRef;
  /** Keys. */
  from: string;
  to: string;
}

const vouched = new WeakMap<IStore, Map<string, string>>();

/** The version of an S3 object in which a transfer from this very `store` found the blob. */
export function verifiedEtag(store: IStore, key: string, blob: BlobRef): string | undefined {
  return vouched.get(store)?.get(`${key} ${blob.sha256}`);
}

/**
 * Copy the objects that `to` lacks. Bytes that are not the blob never become an object. After a
 * cut or a kill, another call goes on where this one stopped; two at once do no harm.
 */
export async function transfer(
  from: IStore,
  to: IStore,
  items: IItem[],
  options: ITransferOptions = {}
): Promise<void> {
  options.signal?.throwIfAborted();
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  const stop = () => stopper.abort(options.signal?.reason);
  options.signal?.addEventListener('abort', stop);
  try {
    await moveAll(from, to, items, stopper, progress => options.progress?.(progress));
  } finally {
    options.signal?.removeEventListener('abort', stop);
  }
}

/** A `transfer` between two stores of the usual layout. */
export function copyBlobs(
  from: IStore,
  to: IStore,
  blobs: BlobRef[],
  options?: ITransferOptions
): Promise<void> {
  const items = blobs.map(blob => {
    const key = keys.blob(blob.sha256);
    return { blob, from: key, to: key };
  });
  return transfer(from, to, items, options);
}

/** The first failure stops all, and is thrown once nothing moves any more. */
async function moveAll(
  from: IStore,
  to: IStore,
  items: IItem[],
  stopper: AbortController,
  report: (progress: IProgress) => void
): Promise<void> {
  const { signal } = stopper;
  const fail = (error: unknown) => stopper.abort(error);
  const distinct = [...new Map(items.map(item => [item.to, item])).values()];
  const present = await pLimit(MOST_AT_ONCE).map(
    distinct,
    item => signal.aborted || reuses(to, item.to).catch(fail)
  );
  signal.throwIfAborted();
  const lacking = distinct.filter((_, index) => !present[index]);
  const total = lacking.reduce((sum, item) => sum + item.blob.size, 0);
  let done = 0;
  report({ done, total });

  const running = new Set<Promise<void>>();
  let memory = 0;
  for (const item of lacking) {
    const need = Math.min(2 * item.blob.size, MEMORY_OF_LARGE_BYTES);
    while (running.size >= MOST_AT_ONCE || memory + need > MEMORY_BYTES) {
      await Promise.race(running);
    }
    if (signal.aborted) {
      break;
    }
    let counted = 0;
    const reached = (bytes: number) => {
      if (bytes > counted) {
        done += bytes - counted;
        counted = bytes;
        report({ done, total });
      }
    };
    const moving: Promise<void> = move(from, to, item, signal, reached)
      .catch(fail)
      .finally(() => {
        memory -= need;
        running.delete(moving);
      });
    memory += need;
    running.add(moving);
  }
  await Promise.all(running);
  signal.throwIfAborted();
}

async function move(
  from: IStore,
  to: IStore,
  item: IItem,
  signal: AbortSignal,
  reached: (bytes: number) => void
): Promise<void> {
  for (let tries = 1; ; tries += 1) {
    const source = new Source(from, item.from, item.blob, signal);
    try {
      await receive(to, item.to, source, reached);
      const [etag, ...others] = source.etags;
      if (etag && !others.length) {
        const etags = vouched.get(from) ?? new Map<string, string>();
        vouched.set(from, etags.set(`${item.from} ${item.blob.sha256}`, etag));
      }
      break;
    } catch (error) {
      if (!(error instanceof Overtaken) || tries === MOST_TRIES) {
        throw error;
      }
      if (await to.exists(item.to)) {
        break;
      }
    }
  }
  reached(item.blob.size);
}

async function receive(
  to: IStore,
  key: string,
  source: Source,
  reached: (bytes: number) => void
): Promise<void> {
  const { size } = source.blob;
  if (size <= WHOLE_BYTES) {
    const chunks: Buffer[] = [];
    for await (const chunk of source.verified()) {
      chunks.push(chunk);
    }
    await to.write(key, Buffer.concat(chunks));
  } else if (to instanceof S3Store) {
    await receiveOnS3(to, key, source, reached);
  } else if (to instanceof FolderStore) {
    await to.explained(receiveInFolder(to, key, source, reached));
  } else if (to instanceof PorterStore) {
    await receiveAtPorter(to, key, source, reached);
  } else {
    await to.write(key, { size, chunks: source.verified() });
  }
}
