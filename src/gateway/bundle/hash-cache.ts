import { createHash } from 'node:crypto';
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import type { BlobRef } from '../../contract/plan';
import { CREDENTIAL_RULES } from '../../core/bundle/secrets';
import { sha256, writeAtomically } from '../io/files';
import type { IStamped, IStampedFile } from './disk';
import { KEY_FILE_RULES } from './key-files';
import { type IKnownFolder, learnFolders } from './known-folders';

const FORMAT = 2;
const EMPTY = '{"count":0,"bundles":[],"folders":[]}\n';
const HASH_BYTES = 32;
/** Size, the two times, inode, and flags. */
const COLUMNS = 5;
const HARMLESS = 1;
const EXECUTABLE = 2;
const MOST_ROWS = 200_000;
const MOST_BUNDLES = 4;
const KEPT_MS = 30 * 24 * 3600_000;

export interface IHashed extends IStamped {
  sha256: string;
  executable: boolean;
  /** Neither its name nor its content is that of credentials. */
  isHarmless: boolean;
}

/** `fingerprint` is null where a file was too new for its times to vouch for it. */
export interface IEarlierBundle {
  fingerprint: string | null;
  blob: BlobRef;
}

interface IHeader {
  count: number;
  /** The newest first. */
  bundles: IEarlierBundle[];
  folders: IKnownFolder[];
}

/**
 * The hashes of the files that were last bundled for one folder. It may be deleted at any time,
 * and a damaged one counts as empty.
 *
 * The file holds a checksum, a line of JSON, and then all numbers, all hashes and all paths:
 * as JSON it would take longer to read than the folder takes to walk.
 */
export class HashCache {
  readonly bundles: IEarlierBundle[];
  readonly folders: IKnownFolder[];
  private readonly numbers: Float64Array;
  private readonly hashes: Buffer;
  private readonly joinedPaths: Buffer;
  private splitPaths?: string[];
  private rows?: Map<string, number>;
  private lastRow = -1;

  static async open(stateFolder: string, folder: string): Promise<HashCache> {
    const file = fileOf(stateFolder, folder);
    return new HashCache(file, (await readChecked(file)) ?? Buffer.from(EMPTY));
  }

  private constructor(
    private readonly file: string,
    body: Buffer
  ) {
    const numbersAt = body.indexOf('\n') + 1;
    const { count, bundles, folders } = JSON.parse(body.toString('utf8', 0, numbersAt)) as IHeader;
    const hashesAt = numbersAt + count * COLUMNS * Float64Array.BYTES_PER_ELEMENT;
    const pathsAt = hashesAt + count * HASH_BYTES;
    this.bundles = bundles;
    this.folders = folders;
    this.numbers = new Float64Array(new Uint8Array(body.subarray(numbersAt, hashesAt)).buffer);
    this.hashes = body.subarray(hashesAt, pathsAt);
    this.joinedPaths = body.subarray(pathsAt);
  }

  /** Null unless the file is as it was when it was hashed. */
  find(file: IStamped): IHashed | null {
    const row = this.rowOf(file.path);
    return this.matches(row, file) ? this.at(row) : null;
  }

  isHarmless(file: IStamped): boolean {
    const row = this.rowOf(file.path);
    return this.matches(row, file) && this.has(row, HARMLESS);
  }

  /** One of the files of `folders`, as it was when it was hashed. */
  known(file: string, name: string): IStampedFile {
    return this.fileAt(this.rowOf(file), name);
  }

  /** What is known of other files stays, for the folder's other notebooks. Failing costs only time. */
  async save(files: IHashed[], bundle: IEarlierBundle): Promise<void> {
    const renewed = new Set(files.map(file => file.path));
    const others = this.paths.flatMap((file, row) => (renewed.has(file) ? [] : this.at(row)));
    const all = files.concat(others).slice(0, MOST_ROWS);
    const numbers = new Float64Array(all.length * COLUMNS);
    all.forEach(({ size, mtimeMs, ctimeMs, ino, isHarmless, executable }, row) => {
      const flags = (isHarmless ? HARMLESS : 0) | (executable ? EXECUTABLE : 0);
      numbers.set([size, mtimeMs, ctimeMs, ino, flags], row * COLUMNS);
    });
    const earlier = this.bundles.filter(({ blob }) => blob.sha256 !== bundle.blob.sha256);
    const header: IHeader = {
      count: all.length,
      bundles: [bundle, ...earlier].slice(0, MOST_BUNDLES),
      folders: await learnFolders(all)
    };
    const body = Buffer.concat([
      Buffer.from(`${JSON.stringify(header)}\n`),
      Buffer.from(numbers.buffer),
      Buffer.from(all.map(file => file.sha256).join(''), 'hex'),
      Buffer.from(all.map(file => file.path).join('\0'))
    ]);
    await writeAtomically(this.file, Buffer.concat([checksum(body), body]), { mode: 0o600 })
      .then(() => (this.paths.length ? undefined : removeOld(path.dirname(this.file))))
      .catch(() => undefined);
  }

  /** By row. An untouched bundle needs none of them. */
  private get paths(): string[] {
    const { joinedPaths } = this;
    return (this.splitPaths ??= joinedPaths.length ? joinedPaths.toString().split('\0') : []);
  }

  /** Below 0 for a file that is not known. */
  private rowOf(file: string): number {
    const { paths, lastRow } = this;
    // Files are mostly asked for in the order in which they were saved, which spares the index.
    const row =
      paths[lastRow + 1] === file
        ? lastRow + 1
        : paths[lastRow] === file
          ? lastRow
          : (this.rows ??= new Map(paths.map((each, at) => [each, at]))).get(file);
    this.lastRow = row ?? lastRow;
    return row ?? -1;
  }

  private matches(row: number, { size, mtimeMs, ctimeMs, ino }: IStamped): boolean {
    const { numbers } = this;
    const at = row * COLUMNS;
    return (
      row >= 0 &&
      numbers[at] === size &&
      numbers[at + 1] === mtimeMs &&
      numbers[at + 2] === ctimeMs &&
      numbers[at + 3] === ino
    );
  }

  private has(row: number, flag: number): boolean {
    return (this.numbers[row * COLUMNS + 4] & flag) !== 0;
  }

  private fileAt(row: number, name: string): IStampedFile {
    const { numbers } = this;
    const at = row * COLUMNS;
    return {
      path: this.paths[row],
      name,
      size: numbers[at],
      executable: this.has(row, EXECUTABLE),
      mtimeMs: numbers[at + 1],
      ctimeMs: numbers[at + 2],
      ino: numbers[at + 3]
    };
  }

  private at(row: number): IHashed {
    const { path, size, executable, mtimeMs, ctimeMs, ino } = this.fileAt(row, '');
    const sha256 = this.hashes.toString('hex', row * HASH_BYTES, (row + 1) * HASH_BYTES);
    const isHarmless = this.has(row, HARMLESS);
    return { path, size, mtimeMs, ctimeMs, ino, sha256, executable, isHarmless };
  }
}

/** What passed one release's rules for credentials may not pass another's. */
function fileOf(stateFolder: string, folder: string): string {
  const name = sha256([FORMAT, CREDENTIAL_RULES, KEY_FILE_RULES, folder].join('\0'));
  return path.join(stateFolder, 'cache', 'hashes', name);
}

function checksum(body: Buffer): Buffer {
  return createHash('sha256').update(body).digest();
}

async function readChecked(file: string): Promise<Buffer | null> {
  try {
    const bytes = await readFile(file);
    const body = bytes.subarray(HASH_BYTES);
    return checksum(body).equals(bytes.subarray(0, HASH_BYTES)) ? body : null;
  } catch {
    return null;
  }
}

/** Folders come and go, and their caches must not pile up. */
async function removeOld(folder: string): Promise<void> {
  for (const file of (await readdir(folder)).map(name => path.join(folder, name))) {
    const { atimeMs, mtimeMs } = await stat(file);
    if (Date.now() - Math.max(atimeMs, mtimeMs) > KEPT_MS) {
      await rm(file, { force: true });
    }
  }
}
