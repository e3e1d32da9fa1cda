import { isDamage } from '../../contract/errors';
import { inPieces } from '../io/http';
import type { PorterStore } from './porter';
import { Overtaken } from './store';
import { FORGOTTEN_MS, type Source } from './transfer-source';

const PIECES = '.pieces/';
const PIECE_BYTES = 8 << 20;

/** Store pieces on the claim, after any that are there, and have the porter verify and join them. */
export async function receiveAtPorter(
  store: PorterStore,
  key: string,
  source: Source,
  reached: (bytes: number) => void
): Promise<void> {
  const { size } = source.blob;
  const stem = `${PIECES}${source.draftName(key)}.`;
  const held = new Set(await store.list(PIECES));
  // The porter tells no times, so a folder's name ends in that of its making.
  const folders = [...new Set([...held].map(piece => piece.replace(/[^/]*$/, '')))];
  const earlier = folders.filter(folder => folder.startsWith(stem));
  const forgotten = folders.filter(
    folder => Date.now() - Number(/(\d+)\/$/.exec(folder)?.[1]) > FORGOTTEN_MS
  );
  const folder = earlier[0] ?? `${stem}${Date.now()}/`;
  const tidy = () =>
    Promise.allSettled(
      [...new Set([folder, ...earlier, ...forgotten])].map(it => store.remove(it))
    );

  let count = 0;
  while (held.has(folder + count)) {
    count += 1;
  }
  let position = Math.min(count * PIECE_BYTES, size);
  reached(position);
  try {
    for await (const piece of inPieces(source.chunks(position), PIECE_BYTES)) {
      source.signal.throwIfAborted();
      position += piece.length;
      if (position > size) {
        throw source.damaged();
      }
      await store.write(folder + count++, piece);
      reached(position);
    }
    const outcome = await store.join(folder, key, source.blob);
    if (outcome === 'unable') {
      await store.write(key, { size, chunks: source.verified() });
    } else if (outcome === 'wrong') {
      const isShared = earlier.length || (await store.exists(key));
      throw isShared ? new Overtaken(`${store.uri}/${key}`) : source.damaged();
    }
  } catch (error) {
    if (isDamage(error) || error instanceof Overtaken) {
      await tidy();
    }
    throw error;
  }
  await tidy();
}
