import pLimit from 'p-limit';
import { SlipwayError } from '../../contract/errors';
import { parseId } from '../../core/lineage/ids';
import { keys } from '../../core/store/layout';
import { type IStore, writeMark } from '../stores/store';

const MOST_RECORDED = 100;
const AT_ONCE = 8;

/**
 * Say that the user took these artifacts, so that a run which reads a copy is linked to that very
 * one. The copies are there all the same, so a store that refuses this is no error.
 */
export async function recordCopies(
  home: () => Promise<IStore>,
  copies: { id: string; sha256: string }[]
): Promise<void> {
  const entries = copies
    .slice(0, MOST_RECORDED)
    .flatMap(({ id, sha256 }) => [
      keys.copyIndexEntry(id, sha256, Date.now()),
      ...(parseId(id)?.is === 'foreign' ? [keys.hashIndex(id) + sha256] : [])
    ]);
  try {
    const store = await home();
    await pLimit(AT_ONCE).map(entries, key => writeMark(store, key));
  } catch (error) {
    if (!(error instanceof SlipwayError)) {
      throw error;
    }
  }
}
