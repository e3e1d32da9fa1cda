import { createHash, type Hash } from 'node:crypto';
import { SlipwayError } from '../../contract/errors';
import type { BlobRef } from '../../contract/plan';
import { sha256 } from '../io/files';
import type { Chunks } from '../io/http';
import { S3Store } from './s3';
import type { IStore } from './store';

const RANGE_BYTES = 8 << 20;
const RANGES_AT_ONCE = 4;
/** What is left of a transfer is removed if nobody goes on with it for so long. */
export const FORGOTTEN_MS = 7 * 86_400_000;

/** An object that should hold a blob. */
export class Source {
  /** The versions of an S3 object that bytes were read from. */
  readonly etags = new Set<string | undefined>();

  constructor(
    private readonly store: IStore,
    private readonly key: string,
    readonly blob: BlobRef,
    readonly signal: AbortSignal
  ) {}

  /**
   * The bytes from `start` on, where `hash` has seen those before. Reading fails before the last
   * of them if the whole is not the blob.
   */
  async *verified(start = 0, hash: Hash = createHash('sha256')): Chunks {
    let last: Buffer | null = null;
    let size = start;
    for await (const chunk of this.chunks(start)) {
      this.signal.throwIfAborted();
      hash.update(chunk);
      size += chunk.length;
      if (size > this.blob.size) {
        break;
      } else if (size < this.blob.size) {
        yield chunk;
      } else {
        last ??= chunk;
      }
    }
    if (size !== this.blob.size || hash.digest('hex') !== this.blob.sha256) {
      throw this.damaged();
    }
    if (last) {
      yield last;
    }
  }

  /** The bytes from `start` on, unchecked. There may be a few more than the blob has. */
  async *chunks(start: number): Chunks {
    if (this.store instanceof S3Store) {
      yield* this.inRanges(this.store, start);
    } else {
      yield* (await this.store.read(this.key, start)) ?? this.missing();
    }
  }

  /** The same in every process that brings this blob to `key`. */
  draftName(key: string): string {
    return sha256(`${key} ${this.blob.sha256}`).slice(0, 32);
  }

  /** Fails if the store is away. */
  async ping(): Promise<void> {
    await this.store.exists(this.key);
  }

  damaged(): SlipwayError {
    return new SlipwayError(
      'invalid',
      `${this.store.uri}/${this.key} does not have the checksum and size that were recorded for it; delete it and run the notebook again.`
    );
  }

  /** One connection seldom fills a long link, so several ranges are on their way at a time. */
  private async *inRanges(store: S3Store, from: number): Chunks {
    const ahead = [this.fetch(store, from)];
    let next = from + RANGE_BYTES;
    while (ahead.length) {
      for (; ahead.length < RANGES_AT_ONCE && next < this.blob.size; next += RANGE_BYTES) {
        ahead.push(this.fetch(store, next));
      }
      const range = await ahead.shift()!;
      yield* range.chunks;
      if ('error' in range) {
        throw range.error;
      }
    }
  }

  /** A range, or as much of it as came before a failure. */
  private async fetch(
    store: S3Store,
    start: number
  ): Promise<{ chunks: Buffer[]; error?: unknown }> {
    const { signal, blob } = this;
    // One byte more shows an object that is too long.
    const end = start + RANGE_BYTES < blob.size ? start + RANGE_BYTES : blob.size + 1;
    const chunks: Buffer[] = [];
    try {
      const range = (await store.readRange(this.key, { start, end, signal })) ?? this.missing();
      let room = end - start;
      for await (const chunk of range.chunks) {
        this.etags.add(range.etag);
        room -= chunk.length;
        if (room < 0) {
          const error = store.client.unreachable('it sends more than the range that was asked for');
          return { chunks: [], error };
        }
        chunks.push(chunk);
      }
      return { chunks };
    } catch (error) {
      return { chunks, error };
    }
  }

  private missing(): never {
    throw new SlipwayError(
      'not-found',
      `${this.store.uri}/${this.key} is missing from the store; run the notebook again.`
    );
  }
}
