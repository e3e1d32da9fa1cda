/**
 * A receipt says that the store has every file of a bundle, which spares asking for each.
 *
 * Cleaning announces itself, surveys, and takes all receipts away before it removes a blob. A
 * submit first marks its bundle as used, and then looks here. So either the survey sees that mark
 * and spares the bundle's files, or the submit sees the announcement and trusts no receipt.
 */

import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { keys } from '../../core/store/layout';
import { DAY_MS, type IStore, writeMark } from './store';

/** Blobs may also go by other means, such as a bucket's own rules. */
const VALID_MS = 7 * DAY_MS;
const AT_ONCE = 8;

export interface IReceipts {
  isBeingCleaned: boolean;
  has(bundle: string): boolean;
  /** Also removes those that have run out. */
  issue(bundle: string): Promise<void>;
}

export async function readReceipts(store: IStore): Promise<IReceipts> {
  const entries = await store.entries(keys.receipts);
  const isSweep = (key: string) => key.startsWith(keys.sweeps);
  const isBeingCleaned = entries.some(({ key, ageMs }) => isSweep(key) && ageMs < DAY_MS);
  return {
    isBeingCleaned,
    has: bundle =>
      !isBeingCleaned &&
      entries.some(({ key, ageMs }) => key === keys.receipt(bundle) && ageMs < VALID_MS),
    async issue(bundle) {
      const old = entries.filter(({ ageMs }) => ageMs >= VALID_MS);
      await pLimit(AT_ONCE).map(old, ({ key }) => store.remove(key));
      await writeMark(store, keys.receipt(bundle));
    }
  };
}

/** `sweep` must make its own survey, and call `voidReceipts` before it removes a blob. */
export async function announcingSweep<T>(store: IStore, sweep: () => Promise<T>): Promise<T> {
  const key = keys.sweep(randomUUID());
  await writeMark(store, key);
  try {
    return await sweep();
  } finally {
    await store.remove(key);
  }
}

export function voidReceipts(store: IStore): Promise<void> {
  return store.remove(keys.bundleReceipts);
}
