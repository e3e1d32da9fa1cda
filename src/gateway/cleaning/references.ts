/** Which blobs a record needs. Records are read as plain JSON, so that no unknown field hides one. */

import { buffer } from 'node:stream/consumers';
import * as z from 'zod';
import { BlobRef } from '../../contract/plan';
import { blobsIn } from '../../core/burst/cargo';
import { keys } from '../../core/store/layout';
import { memoizeEach } from '../io/memo';
import { type IStore, readRecord } from '../stores/store';

const Document = z.looseObject({});
export type Document = z.infer<typeof Document>;

/** The fields whose blobs name further blobs. */
const LEADING_ON = ['plan', 'bundle', 'start', 'handover'];
const OUR_START = /^\{"version": ?\d+, ?"(plan|kernel|folder|changes)"/;
const START_BYTES = 40;

export class References {
  constructor(private readonly store: IStore) {}

  /** Null if it is gone. Fails where it is damaged or of a newer version. */
  read(key: string): Promise<Document | null> {
    return readRecord(this.store, key, Document);
  }

  /** The hashes of all that a document names, at any remove. */
  async of(document: unknown): Promise<string[]> {
    const further = await Promise.all(leadingOn(document).map(this.ofBlob));
    return [...blobsIn(document).map(({ sha256 }) => sha256), ...further.flat()];
  }

  /** A blob that no record names, if it is a template, a plan, a bundle or a handover of any version. */
  async recognise(sha256: string, size: number): Promise<Document | null> {
    const key = keys.blob(sha256);
    const start = size > START_BYTES ? await this.store.read(key, 0, START_BYTES) : null;
    const isOurs = start && OUR_START.test((await buffer(start)).toString());
    const whole = isOurs ? await this.store.read(key) : null;
    const text = whole && (await buffer(whole)).toString();
    try {
      return text ? JSON.parse(text) : null;
    } catch {
      return null;
    }
  }

  private readonly ofBlob = memoizeEach(async sha256 =>
    this.of(await this.read(keys.blob(sha256)))
  );
}

function leadingOn(value: unknown): string[] {
  return Object.entries(value && typeof value === 'object' ? value : {}).flatMap(
    ([field, part]) =>
      (LEADING_ON.includes(field) && BlobRef.safeParse(part).data?.sha256) || leadingOn(part)
  );
}
