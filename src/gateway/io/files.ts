import { createHash, randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import {
  link,
  lstat,
  mkdir,
  readFile,
  realpath,
  rename,
  rm,
  stat,
  writeFile
} from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { Chunks } from './http';
import { isInside, isTop } from './paths';

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null)?.code;
}

/** Without the call and the path, which Node adds after a comma. */
export function systemCause(error: unknown): string {
  return messageOf(error).split(',')[0];
}

/** Null where the file does not exist; any other failure is passed on. */
export async function unlessMissing<T>(work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(errorCode(error) ?? '')) {
      return null;
    }
    throw error;
  }
}

/** Where a path leads once links are followed, even if its last parts do not exist yet. */
export async function realLocation(file: string): Promise<string> {
  return (
    (await unlessMissing(realpath(file))) ??
    path.join(await realLocation(path.dirname(file)), path.basename(file))
  );
}

/** Resolve a Jupyter path, refusing any that leaves the root, through a link too. */
export async function resolveUnderRoot(root: string, relative: string): Promise<string> {
  const file = path.join(root, relative);
  if (
    relative.includes('\0') ||
    !isInside(root, file) ||
    !isInside(root, await realLocation(file))
  ) {
    throw new SlipwayError(
      'forbidden',
      `${relative} is outside the Jupyter server's root folder; move it inside, or run it with "jupyter slipway run".`
    );
  }
  return file;
}

/**
 * Where an open notebook counts as lying. A contents manager may keep it in a folder that is not on
 * the disk; Jupyter then starts its kernel in the nearest one above that is.
 */
export async function placeOnDisk(file: string): Promise<string> {
  let folder = path.dirname(file);
  while (!isTop(folder) && !(await unlessMissing(stat(folder)))) {
    folder = path.dirname(folder);
  }
  // The folders go into its name, so that it is taken for no other notebook.
  return path.join(folder, path.relative(folder, file).replaceAll(path.sep, ' - '));
}

export function sha256(data: Buffer | string): string {
  return createHash('sha256').update(data).digest('hex');
}

export async function sha256OfFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) {
    hash.update(chunk as Buffer);
  }
  return hash.digest('hex');
}

/** Whether this is a plain file, and no link, with that content. */
export async function hasContent(file: string, size: number, hash: string): Promise<boolean> {
  const status = await unlessMissing(lstat(file));
  return Boolean(status?.isFile() && status.size === size && (await sha256OfFile(file)) === hash);
}

export async function readText(file: string): Promise<string> {
  return decodeText(await readFile(file));
}

/** Text as editors save it: UTF-8 or, with a byte-order mark, UTF-16. */
export function decodeText(bytes: Buffer): string {
  const mark = bytes.length >= 2 ? bytes.readUInt16BE() : 0;
  const encoding = mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : 'utf-8';
  return new TextDecoder(encoding).decode(bytes);
}

/** Readers see the whole file or none. With `once`, an existing file stays and the answer is false. */
export async function writeAtomically(
  file: string,
  data: Buffer | string | Chunks,
  { once = false, mode = 0o666 } = {}
): Promise<boolean> {
  const draft = path.join(path.dirname(file), `.${randomBytes(8).toString('hex')}`);
  await mkdir(path.dirname(file), { recursive: true });
  try {
    await writeFile(draft, data, { mode });
    if (once) {
      if (
        await link(draft, file).then(
          () => true,
          () => false
        )
      ) {
        return true;
      }
      // Some network file systems have no hard links; there a check has to do.
      if (await unlessMissing(stat(file))) {
        return false;
      }
    }
    await replace(draft, file);
    return true;
  } finally {
    await rm(draft, { force: true });
  }
}

/** Windows refuses to replace a file while a reader, or a virus scanner, has it open. */
async function replace(draft: string, file: string): Promise<void> {
  for (const pause of process.platform === 'win32' ? [20, 100, 500, 1500] : []) {
    try {
      return await rename(draft, file);
    } catch (error) {
      if (!['EPERM', 'EACCES', 'EBUSY'].includes(errorCode(error) ?? '')) {
        throw error;
      }
      await sleep(pause);
    }
  }
  await rename(draft, file);
}
