import { open, readFile, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMap, isSeq, parseDocument, type YAMLMap } from 'yaml';
import { decodeText, errorCode, writeAtomically } from '../../io/files';

const ABANDONED_MS = 45_000;

/** The `auth-provider` settings of a user, as the kubeconfig has them now. */
export class ProviderEntry {
  constructor(private readonly entry: { file: string; name: string }) {}

  async read(): Promise<Record<string, string>> {
    return (await this.find()).config.toJSON();
  }

  /** Comments, the file's mode and a link to it stay. */
  async update(fields: Record<string, string>): Promise<void> {
    const { document, config, isJson } = await this.find();
    Object.entries(fields).forEach(([name, value]) => config.set(name, value));
    const text = isJson ? JSON.stringify(document, null, 2) : document.toString({ lineWidth: 0 });
    const file = await realpath(this.entry.file);
    // A file that is mounted by itself cannot be replaced.
    await writeAtomically(file, text, { mode: (await stat(file)).mode }).catch(() =>
      writeFile(file, text)
    );
  }

  /** A refresh token may work only once, so Slipway's processes take turns. */
  async locked<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const lock = `${await realpath(this.entry.file)}.slipway-lock`;
    for (;;) {
      try {
        await (await open(lock, 'wx')).close();
        break;
      } catch (error) {
        if (errorCode(error) !== 'EEXIST') {
          return work();
        }
      }
      const held = await stat(lock).catch(() => null);
      if (held && Math.abs(Date.now() - held.mtimeMs) > ABANDONED_MS) {
        await rm(lock, { force: true });
      }
      await sleep(100, undefined, { signal });
    }
    return work().finally(() => rm(lock, { force: true }));
  }

  private async find() {
    const text = decodeText(await readFile(this.entry.file));
    const document = parseDocument(text);
    const users = document.get('users');
    const user = (isSeq(users) ? users.items : []).find(
      (item): item is YAMLMap => isMap(item) && String(item.get('name')) === this.entry.name
    );
    const config = user?.getIn(['user', 'auth-provider', 'config']);
    if (!isMap(config) || document.errors.length) {
      throw new Error(`${this.entry.file} no longer has its settings`);
    }
    return { document, config, isJson: text.trimStart().startsWith('{') };
  }
}
