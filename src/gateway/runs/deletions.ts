/**
 * A deletion announces itself and then looks for pins, and a pin is written before it looks for
 * announcements. So of two at the same moment, at least one sees the other and stands back.
 */

import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { keys } from '../../core/store/layout';
import { type IStore, writeMark } from '../stores/store';

/** An older one was left by a process that died. */
const VALID_MS = 15 * 60_000;
const AT_ONCE = 8;

/** `deletion` must read the pins anew. */
export async function announcingDeletion<T>(
  store: IStore,
  runs: string[],
  deletion: () => Promise<T>
): Promise<T> {
  const marks = runs.map(run => keys.deletion(run, randomUUID()));
  // A store that is full must still let runs go. It takes no pin either.
  await pLimit(AT_ONCE).map(marks, key => writeMark(store, key).catch(() => false));
  try {
    return await deletion();
  } finally {
    await pLimit(AT_ONCE).map(marks, key => store.remove(key));
  }
}

export async function runsBeingDeleted(store: IStore): Promise<string[]> {
  return (await store.entries(keys.deletions))
    .filter(({ ageMs }) => ageMs < VALID_MS)
    .map(({ key }) => key.slice(keys.deletions.length).split('.')[0]);
}
