/** GNU find looks at a folder's files in a third of Node's time, and on another core. */

import { execFile } from 'node:child_process';
import type { IStamped } from './disk';

const MOST_BYTES = 100e6;
const FILE = /^f(\d+) (\d+)\.(\d{9})\d* (\d+)\.(\d{9})\d* (\d+) (.*)$/s;
const FORMATS = ['-type', 'f', '-printf', 'f%s %T@ %C@ %i %f\\0', '-o', '-printf', '%d%p\\0'];

export interface IEntry {
  name: string;
  /** Only of a plain file. */
  stamp?: Omit<IStamped, 'path'>;
}

/**
 * For each folder, bytes that change whenever one of its entries or files does. Folders' paths end
 * in a slash. One that cannot be listed is left out, as all are on a system without that program.
 */
export async function listNatively(
  folders: string[],
  signal?: AbortSignal
): Promise<Map<string, Buffer>> {
  const listings = new Map<string, Buffer>();
  const output = folders.length && process.platform === 'linux' && (await find(folders, signal));
  for (let at = 0; output && at < output.length;) {
    const pathEnd = output.indexOf(0, at) + 1;
    const end = output.indexOf('\x000/', pathEnd - 1) + 1 || output.length;
    listings.set(output.toString('utf8', at + 1, pathEnd - 1), output.subarray(pathEnd, end));
    at = end;
  }
  return listings;
}

export function entriesIn(listing: Buffer): IEntry[] {
  const lines = listing.toString().split('\0').slice(0, -1);
  return lines.map(line => {
    const match = FILE.exec(line);
    if (!match) {
      const isFile = line.startsWith('f');
      return { name: isFile ? line.replace(/^(\S+ ){4}/, '') : line.split('/').at(-1)! };
    }
    const [size, mSeconds, mNanos, cSeconds, cNanos, ino] = match.slice(1, 7).map(Number);
    // As Node reckons them, to the last bit.
    const [mtimeMs, ctimeMs] = [mSeconds * 1e3 + mNanos / 1e6, cSeconds * 1e3 + cNanos / 1e6];
    return { name: match[7], stamp: { size, mtimeMs, ctimeMs, ino } };
  });
}

function find(folders: string[], signal?: AbortSignal): Promise<Buffer | null> {
  const env = { PATH: process.env.PATH, LC_ALL: 'C' };
  const options = { encoding: 'buffer' as const, maxBuffer: MOST_BYTES, env, signal };
  return new Promise<Buffer | null>(resolve =>
    execFile('find', [...folders, '-maxdepth', '1', ...FORMATS], options, (error, output) =>
      // Status 1 says that some folder is gone.
      resolve((!error || error.code === 1) && output.at(-1) === 0 ? output : null)
    )
  ).catch(() => null);
}
