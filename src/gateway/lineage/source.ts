import type { Direction, Item, Origin } from '../../contract/artifacts';
import type { BlobRef } from '../../contract/blob';
import type { ILinks } from '../../core/lineage/walk';
import { keys } from '../../core/store/layout';
import type { Chunks } from '../io/http';
import { missingBlob, openBlob } from '../stores/blobs';
import type { IStore } from '../stores/store';

export interface IListedRun {
  id: string;
  time: number;
  /** A listing from here begins with this run. */
  position: string;
  /** Its artifacts and executions, but none that another source lists. */
  items(): Promise<Iterable<Item>>;
}

export interface IFile {
  /** Its path inside a folder. Empty where the artifact is this one file. */
  name: string;
  size: number;
  sha256: string | null;
  /** All of it, checked where its hash is known. */
  open(): Promise<Chunks>;
  /** `end` is exclusive, and above `start`. */
  range(start: number, end: number): Promise<Chunks>;
}

export interface IContent {
  files(): Promise<IFile[]>;
  /** What its step said about it. */
  metadata: Record<string, unknown>;
  /** Its one file only spells out its `metadata`. */
  isOnlyNumbers?: boolean;
  /** The JSON that the runner wrote when it saved a variable. */
  summary(): Promise<unknown>;
}

/** An item, with all that only its source can tell of it. */
export interface IFound {
  item: Item;
  /** Where its pins and the hashes of its copies are kept. */
  home(): Promise<IStore>;
  /** Null for an execution. */
  content(): Promise<IContent | null>;
  /** The files that its step wrote, by their paths. Some models are several. */
  filesBeside?(): IFile[];
  /** The variables that its step kept. One of them may be what a file was saved from. */
  variablesBeside?(): { type: string; summary?: BlobRef }[];
  /** Null where no run made it. Its `path` is left to the caller. */
  origin(): Promise<Omit<Origin, 'path'> | null>;
}

/**
 * One place that knows artifacts and executions. An item that two sources know has one id, that of
 * Slipway's records. A source lives for one request, and so may remember what it has read.
 */
export interface ISource {
  /** Names it in a cursor. */
  readonly name: string;
  /** The newest from a position on; `count` is a hint. `next` is the position after them, or null at the end. */
  runs(
    position: string | null,
    count: number
  ): Promise<{ runs: IListedRun[]; next: string | null }>;
  /** Null if it has no such run. */
  itemsOfRun(run: string): Promise<Iterable<Item> | null>;
  /** Null if it has no such item. */
  find(id: string): Promise<IFound | null>;
  /** The neighbours that it knows of, for any source's item; null if it knows none of its run. It need not look for more than `most`. */
  links(item: Item, direction: Direction, most: number): Promise<ILinks | null>;
}

export const NO_LINKS: ILinks = { links: [], more: false };

export function fileOfBytes(bytes: Buffer): IFile {
  const range = async (start: number, end: number) => chunksOf(bytes.subarray(start, end));
  return { name: '', size: bytes.length, sha256: null, open: () => range(0, bytes.length), range };
}

export function fileOfBlob(store: IStore, { size, sha256 }: BlobRef, name = ''): IFile {
  const blob = { size, sha256 };
  return {
    name,
    ...blob,
    open: () => openBlob(store, blob),
    range: async (start, end) =>
      (await store.read(keys.blob(sha256), start, end)) ?? Promise.reject(missingBlob(store, blob))
  };
}

/** Metrics have no object of their own. */
export function numbersAsContent(metadata: Record<string, unknown>): IContent {
  const file = fileOfBytes(Buffer.from(`${JSON.stringify(metadata, null, 2)}\n`));
  return { files: async () => [file], metadata, isOnlyNumbers: true, summary: async () => null };
}

async function* chunksOf(bytes: Buffer): Chunks {
  yield bytes;
}
