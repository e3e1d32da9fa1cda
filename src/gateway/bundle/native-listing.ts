/** GNU find looks at a folder's files in a third of Node's time, and on another core. */

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, fstatSync, openSync, readSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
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
 * in a slash. One that is gone is left out, as all are on a system without that program.
 */
export async function listNatively(
  folders: string[],
  signal?: AbortSignal
): Promise<Map<string, Buffer>> {
  const listings = new Map<string, Buffer>();
  const present = process.platform === 'linux' ? folders.filter(folder => existsSync(folder)) : [];
  const output = present.length ? await find(present, signal).catch(() => null) : null;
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

/** It writes to a file: in a pipe, it would wait whenever this process is busy. */
async function find(folders: string[], signal?: AbortSignal): Promise<Buffer | null> {
  const file = path.join(tmpdir(), `slipway-${randomUUID()}`);
  const output = openSync(file, 'wx+', 0o600);
  try {
    unlinkSync(file);
    const child = spawn('find', [...folders, '-maxdepth', '1', ...FORMATS], {
      env: { PATH: process.env.PATH, LC_ALL: 'C' },
      stdio: ['ignore', output, 'ignore'],
      signal
    });
    const [status] = await once(child, 'exit');
    const { size } = fstatSync(output);
    if (status !== 0 || size > MOST_BYTES) {
      return null;
    }
    const bytes = Buffer.allocUnsafe(size);
    return readSync(output, bytes, 0, size, 0) === size ? bytes : null;
  } finally {
    closeSync(output);
  }
}
