import * as z from 'zod';
import type { Item } from '../../contract/artifacts';
import { SlipwayError, unlessDamaged } from '../../contract/errors';
import type { BlobRef } from '../../contract/plan';
import { keys } from '../../core/store/layout';
import { notebookText, readExecutedNotebook } from '../runs/journal';
import type { StoredRun } from '../runs/stored-run';
import { missingBlob, readBlobJson } from '../stores/blobs';
import type { IStore } from '../stores/store';
import { fileOfBlob, fileOfBytes, type IContent, numbersAsContent } from './source';

const NO_SUMMARY = { metadata: {}, summary: async () => null };

export function storedContent(store: IStore, artifact: Item, summary?: BlobRef): IContent {
  const { size, sha256, metrics } = artifact;
  if (size === null || sha256 === null) {
    return numbersAsContent(metrics);
  }
  const blob = { size, sha256 };
  const file = fileOfBlob(store, blob);
  return {
    files: async () =>
      (await store.exists(keys.blob(sha256))) ? [file] : Promise.reject(missingBlob(store, blob)),
    metadata: {},
    summary: async () => (summary ? unlessDamaged(readBlobJson(store, summary, z.unknown())) : null)
  };
}

export function notebookContent(run: StoredRun): IContent {
  const text = async () => notebookText(await readExecutedNotebook(run));
  return { ...NO_SUMMARY, files: async () => [fileOfBytes(Buffer.from(await text()))] };
}

export function outsideContent({ name }: Item): IContent {
  const message = `${name} lay outside the notebook's folder, so the run kept no copy of it; open it where it is.`;
  return { ...NO_SUMMARY, files: () => Promise.reject(new SlipwayError('not-found', message)) };
}
