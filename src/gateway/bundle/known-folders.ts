/** What the hash cache knows of whole folders, so that an untouched one costs no work for each file. */

import { sha256 } from '../io/files';
import { isUnchanged } from './disk';
import type { IHashed } from './hash-cache';
import { entriesIn, listNatively } from './native-listing';
import { byFolder, type IFolderSummary, summarize } from './picked-files';

/** Fewer files would not repay the start of a program, or a folder's record. */
const FEWEST_IN_ALL = 1000;
const FEWEST_IN_ONE = 8;

/** The summary is of its plain files that are in the cache, and harmless. */
export interface IKnownFolder extends IFolderSummary {
  /** With a slash at its end. */
  path: string;
  /** The hash of its native listing. While that holds, so does all the rest. */
  listing: string;
  /** Of those files, sorted and joined by slashes. */
  names: string;
  /** All its other entries. */
  others: string[];
}

export function isIn({ names, others }: IKnownFolder, entry: string): boolean {
  return others.includes(entry) || `/${names}/`.includes(`/${entry}/`);
}

export async function learnFolders(hashed: IHashed[]): Promise<IKnownFolder[]> {
  const folders = [...byFolder(hashed.filter(file => file.isHarmless))].filter(
    ([, files]) => files.length >= FEWEST_IN_ONE
  );
  if (folders.reduce((sum, [, files]) => sum + files.length, 0) < FEWEST_IN_ALL) {
    return [];
  }
  const listings = await listNatively(folders.map(([path]) => path));
  return folders.flatMap(([path, files]) => {
    const listing = listings.get(path);
    return (listing && learnFolder(path, files, listing)) ?? [];
  });
}

function learnFolder(path: string, hashed: IHashed[], listing: Buffer): IKnownFolder | null {
  const byName = new Map(hashed.map(file => [file.path.slice(path.length), file]));
  const names: string[] = [];
  const others: string[] = [];
  for (const { name, stamp } of entriesIn(listing)) {
    const file = byName.get(name);
    (file && stamp && isUnchanged(file, stamp) ? names : others).push(name);
  }
  const files = names.sort().map(name => byName.get(name)!);
  // Listing a large folder for a few of its files would cost more than it spares.
  return names.length > others.length
    ? { ...summarize(files), path, listing: sha256(listing), names: names.join('/'), others }
    : null;
}

/** Those that are still as they were, by their paths. */
export async function untouched(
  known: IKnownFolder[],
  signal: AbortSignal
): Promise<Map<string, IKnownFolder>> {
  const paths = known.map(folder => folder.path);
  const listings = await listNatively(paths, signal);
  const isSame = ({ path, listing }: IKnownFolder) =>
    listings.has(path) && sha256(listings.get(path)!) === listing;
  return new Map(known.filter(isSame).map(folder => [folder.path, folder]));
}
