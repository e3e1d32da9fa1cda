import { readdirSync, type Stats } from 'node:fs';
import { lstat, readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import type { Size } from '../../contract/data';
import { statOrNull } from './disk';
import { isEnvironment } from './places';

const MOST_ENTRIES = 50_000;
const PATIENCE_MS = 1500;
const GIVEN_UP_MS = 5 * 60_000;
const STATS_AT_ONCE = 256;
const NOT_DATA = ['.git', '.ipynb_checkpoints', '__pycache__'];

export interface IMeasure extends Size {
  files: number;
  /** When anything in it last changed. */
  changed: number;
}

/** Folders that took too long to count. The panel plans again after every pause in typing. */
const givenUp = new Map<string, { measure: IMeasure; until: number }>();

/** Links in a folder are not followed. */
export async function measure(top: string): Promise<IMeasure> {
  const earlier = givenUp.get(top);
  if (earlier && earlier.until > Date.now()) {
    return earlier.measure;
  }
  const found = { bytes: 0, files: 0, changed: 0, isPartial: false };
  const deadline = Date.now() + PATIENCE_MS;
  const pending = [top];
  const visit = async (file: string) => {
    const status = await (file === top ? stat : lstat)(file).catch(() => null);
    if (status?.isDirectory()) {
      const entries = await readdir(file).catch((): string[] => []);
      entries.forEach(entry => NOT_DATA.includes(entry) || pending.push(path.join(file, entry)));
    } else if (status) {
      found.bytes += status.size;
      found.files += 1;
      found.changed = Math.max(found.changed, status.ctimeMs);
    }
  };
  do {
    await Promise.all(pending.splice(-STATS_AT_ONCE).map(visit));
  } while (pending.length && Date.now() < deadline);
  if (pending.length) {
    found.isPartial = true;
    givenUp.set(top, { measure: found, until: Date.now() + GIVEN_UP_MS });
  }
  return found;
}

/** Whether it holds more than so many bytes, or very many files. It looks no further than it must. */
export function exceeds(top: string, status: Stats, mostBytes: number): boolean {
  let [bytes, entries] = [status.isDirectory() ? 0 : status.size, 0];
  const folders = status.isDirectory() ? [top] : [];
  for (const folder of folders) {
    for (const entry of isEnvironment(folder) ? [] : entriesOf(folder)) {
      const file = path.join(folder, entry.name);
      if (entry.isFile()) {
        bytes += statOrNull(file)?.size ?? 0;
      } else if (entry.isDirectory() && !NOT_DATA.includes(entry.name)) {
        folders.push(file);
      }
      if (bytes > mostBytes || ++entries > MOST_ENTRIES) {
        return true;
      }
    }
  }
  return bytes > mostBytes;
}

export function entriesOf(folder: string) {
  try {
    return NOT_DATA.includes(path.basename(folder))
      ? []
      : readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
