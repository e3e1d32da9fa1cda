import { open, readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import { errorCode, systemCause, unlessMissing, writeAtomically } from '../io/files';
import type { Chunks } from '../io/http';
import type { Content, IEntry, IStore, IWindow } from './store';

/** A folder on this machine, or a claim that this server mounts. */
export class FolderStore implements IStore {
  constructor(readonly uri: string) {}

  async read(key: string, start = 0, end = Infinity): Promise<Chunks | null> {
    const file = await this.explained(unlessMissing(open(path.join(this.uri, key))));
    return file && file.createReadStream({ start, end: end - 1, highWaterMark: 1 << 18 });
  }

  async exists(key: string): Promise<boolean> {
    return Boolean(await this.explained(unlessMissing(stat(path.join(this.uri, key)))));
  }

  write(key: string, content: Content, once = false): Promise<boolean> {
    const data = Buffer.isBuffer(content) ? content : content.chunks;
    return this.explained(writeAtomically(path.join(this.uri, key), data, { once }));
  }

  async list(prefix: string): Promise<string[]> {
    const folder = path.join(this.uri, prefix);
    const entries = await this.explained(unlessMissing(readdir(folder, { withFileTypes: true })));
    const found = (entries ?? [])
      .filter(entry => !entry.name.startsWith('.'))
      .map(entry =>
        entry.isDirectory() ? this.list(`${prefix}${entry.name}/`) : prefix + entry.name
      );
    return (await Promise.all(found)).flat().sort();
  }

  async entries(prefix: string, { after = '', limit }: IWindow = {}): Promise<IEntry[]> {
    const wanted = (await this.list(prefix)).filter(key => key > after).slice(0, limit);
    const found = wanted.map(async key => {
      const status = await this.explained(unlessMissing(stat(path.join(this.uri, key))));
      return status ? { key, size: status.size, ageMs: Date.now() - status.mtimeMs } : [];
    });
    return (await Promise.all(found)).flat();
  }

  remove(keyOrPrefix: string): Promise<void> {
    // It tries again where another process writes into the folder meanwhile.
    const options = { recursive: true, force: true, maxRetries: 3 };
    return this.explained(rm(path.join(this.uri, keyOrPrefix), options));
  }

  /** Makes the user's error of a failure of the file system. */
  async explained<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      if (error instanceof SlipwayError) {
        throw error;
      }
      const fix =
        errorCode(error) === 'ENOSPC'
          ? 'free some space'
          : 'check that it is a folder you may write to';
      throw new SlipwayError(
        'unreachable',
        `The store at ${this.uri} cannot be used (${systemCause(error)}); ${fix}, or name another with SLIPWAY_STORE.`
      );
    }
  }
}
