import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import * as z from 'zod';
import { isDamage, SlipwayError } from '../../contract/errors';
import { keys } from '../../core/store/layout';
import type { IStore } from '../stores/store';
import { type IItem, type ITransferOptions, transfer } from '../stores/transfer';

const RECORD = /^\d+\.\d+\/(base|states\/[\d.]+)\.json$/;
const CONTENT = /^\d+\.\d+\/files\/\w+$/;

const Entry = z.object({ key: z.string(), size: z.int(), sha256: z.string().optional() });
const Snapshot = z.object({ files: z.record(z.string(), z.unknown()) });

/** Copy a step's checkpoints between home and an exchange. Returns the keys that the copy has. */
export async function copyCheckpoints(
  from: IStore,
  to: IStore,
  { run, step }: { run: string; step: string },
  options: ITransferOptions
): Promise<string[]> {
  const top = keys.stepCheckpoints(run, step);
  const isOwn = (key: string, form: RegExp) =>
    key.startsWith(top) && form.test(key.slice(top.length));
  const present = new Set(await from.list(top));
  const records = new Map<string, Buffer>();
  const items = new Map<string, IItem>();
  for (const key of [...present].filter(one => isOwn(one, RECORD))) {
    const chunks = await from.read(key);
    const bytes = chunks && (await buffer(chunks));
    const entries = bytes && entriesIn(bytes);
    // One whose content has gone was being replaced by a later one.
    if (entries?.every(entry => isOwn(entry.key, CONTENT) && present.has(entry.key))) {
      records.set(key, bytes!);
      for (const { key: content, size, sha256 } of entries) {
        const blob = { size, sha256: sha256 ?? (await hashOf(from, content)) };
        items.set(content, { blob, from: content, to: content });
      }
    }
  }
  await transfer(from, to, [...items.values()], options).catch((error: unknown) => {
    throw isDamage(error)
      ? new SlipwayError('invalid', `A checkpoint did not arrive whole. ${error.message}`)
      : error;
  });
  // As they are: their times in nanoseconds are too large for a number here.
  for (const [key, bytes] of records) {
    await to.write(key, bytes);
  }
  return [...items.keys(), ...records.keys()];
}

function entriesIn(bytes: Buffer): z.infer<typeof Entry>[] | null {
  try {
    const { files } = Snapshot.parse(JSON.parse(bytes.toString()));
    const stored = Object.values(files).filter(entry => entry && 'key' in Object(entry));
    return stored.map(entry => Entry.parse(entry));
  } catch {
    return null;
  }
}

/** For a checkpoint from before they had hashes. */
async function hashOf(store: IStore, key: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of (await store.read(key)) ?? []) {
    hash.update(chunk);
  }
  return hash.digest('hex');
}
