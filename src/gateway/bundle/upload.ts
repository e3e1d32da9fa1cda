import pLimit from 'p-limit';
import { type BlobRef, type Bundle, FORMAT_VERSION } from '../../contract/plan';
import type { IHost } from '../host/host';
import { putFile, putJson } from '../stores/blobs';
import type { IStore } from '../stores/store';
import type { ICollected } from './collect';

const UPLOADS = 8;

/** Store the files, and then the list of them. */
export async function storeBundle(
  _: IHost,
  store: IStore,
  collected: Pick<ICollected, 'folder' | 'files' | 'emptyFolders' | 'links'>
): Promise<BlobRef> {
  const { folder, emptyFolders, links } = collected;
  const files = await pLimit(UPLOADS).map(collected.files, async ({ name, path, executable }) => ({
    name,
    executable,
    ...(await putFile(store, path))
  }));
  return putJson(store, {
    version: FORMAT_VERSION,
    folder,
    files,
    emptyFolders,
    links
  } satisfies Bundle);
}
