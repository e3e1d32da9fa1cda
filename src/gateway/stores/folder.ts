import { randomBytes } from 'node:crypto';
import { link, mkdir, open, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, SlipwayError } from '../../contract/errors';
import { errorCode, unlessMissing } from '../io/files';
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
        `The store at ${this.uri} cannot be used (${messageOf(error).split(',')[0]}); ${fix}, or name another with SLIPWAY_STORE.`
      );
    }
  }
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
