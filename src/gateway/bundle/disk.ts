import { lstatSync, type Stats, statSync } from 'node:fs';
import { sep } from 'node:path';
import { errorCode } from '../io/files';

const QUIETLY = { throwIfNoEntry: false };

/** With a file's size, what tells that it is unchanged. No program can set `ctimeMs` back. */
export type Stamp = Pick<Stats, 'mtimeMs' | 'ctimeMs' | 'ino'>;

export interface IStamped extends Stamp {
  path: string;
  size: number;
}

export interface IStampedFile extends IStamped {
  name: string;
  executable: boolean;
}

/** Most paths asked about do not exist, and this way of learning that is many times faster. */
export function statOrNull(file: string): Stats | null {
  try {
    return statSync(file, QUIETLY) ?? null;
  } catch {
    return null;
  }
}

/** What is at a path, or else the code of the error that hides it. */
export function inspect(file: string, followsLink: boolean): Stats | string {
  try {
    return (followsLink ? statSync(file, QUIETLY) : lstatSync(file, QUIETLY)) ?? 'ENOENT';
  } catch (error) {
    return errorCode(error) ?? 'EIO';
  }
}

export function isUnchanged(file: IStamped, now: Omit<IStamped, 'path'>): boolean {
  return (
    file.size === now.size &&
    file.mtimeMs === now.mtimeMs &&
    file.ctimeMs === now.ctimeMs &&
    file.ino === now.ino
  );
}

/** As `isInside`, and much faster, for paths that are absolute and normal. */
export function isWithin(folder: string, file: string): boolean {
  return (
    file.startsWith(folder) &&
    (file.length === folder.length || file[folder.length] === sep || folder.endsWith(sep))
  );
}
