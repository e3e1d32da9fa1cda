import { HashCache } from './hash-cache';
import { type IKnownFolder, untouched } from './known-folders';

/** Planning may wait for a long time, as for a sign-in, before it walks. */
const HOLDS_MS = 5000;

/**
 * Compares the folders of a notebook's last bundles with the disk, before it is known whether the
 * code still uses them. That takes as long as Python takes to read the code, so they go on together.
 */
export class CheckAhead {
  private readonly known: Set<string>;
  private readonly checked: Promise<Map<string, IKnownFolder>>;
  private readonly stopping = new AbortController();
  private readonly began = Date.now();

  static async begin(stateFolder: string, folder: string): Promise<CheckAhead> {
    return new CheckAhead(await HashCache.open(stateFolder, folder));
  }

  private constructor(readonly cache: HashCache) {
    this.known = new Set(cache.folders.map(folder => folder.path));
    this.checked = untouched(cache.folders, this.stopping.signal);
  }

  /** `path` ends in a slash. */
  async ifUntouched(path: string): Promise<IKnownFolder | undefined> {
    const mayBe = this.known.has(path) && Date.now() - this.began < HOLDS_MS;
    return mayBe ? (await this.checked).get(path) : undefined;
  }

  stop(): void {
    this.stopping.abort();
  }
}
