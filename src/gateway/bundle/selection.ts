import { lstatSync, type Stats } from 'node:fs';
import { access, constants, readdir, readFile, realpath } from 'node:fs/promises';
import path from 'node:path';
import picomatch from 'picomatch';
import { SlipwayError } from '../../contract/errors';
import type { HeldFile } from '../../contract/plan';
import { hasSecretName, holdsPrivateKey } from '../../core/bundle/secrets';
import { formatBytes } from '../../core/format';
import { isInside } from '../io/files';
import { statOrNull } from './disk';
import { IgnoreRules } from './ignore-rules';

const MOST_FILES = 100_000;
const MOST_BYTES = 10e9;
const LARGEST_KEY_BYTES = 16_384;
const NEVER_BUNDLED = ['.git', '.ipynb_checkpoints', '__pycache__', '.DS_Store'];
/** A folder that holds one of these is an installed environment, not the user's own files. */
const ENVIRONMENT_MARKS = ['pyvenv.cfg', 'conda-meta'];

export interface IPickedFile {
  path: string;
  /** Relative to the notebook. */
  name: string;
  size: number;
  executable: boolean;
}

export interface ISelectionOptions {
  /**
   * Asked before all rules, of each path that is added and of each folder and link met in a walk.
   * True leaves it out: the caller takes care of it.
   */
  divert?(file: string, status: Stats, real: string): boolean;
  /** Replaces the limit on the size of all files. */
  mostBytes?: number;
}

/** The files picked so far. It decides whether a file may go; `Search` decides which are wanted. */
export class Selection {
  readonly files = new Map<string, IPickedFile>();
  readonly held = new Map<string, HeldFile>();
  /** Links that lead out of the root. They are made again as links; their content is not read. */
  readonly links = new Map<string, string>();
  readonly folders = new Set<string>();
  /** The highest folder that the workspace must have. */
  top: string;
  /** Paths that ignore rules do not hold back, and whether they may be credentials. */
  private readonly insisted = new Map<string, boolean>();
  private readonly listings = new Map<string, Promise<string[]>>();
  private readonly walked = new Set<string>();
  private readonly rules: IgnoreRules;
  private readonly chosenPatterns: picomatch.Matcher[];
  private bytes = 0;

  constructor(
    private readonly folder: string,
    private readonly root: string,
    private readonly chosen: string[],
    private readonly excluded: string[],
    private readonly options: ISelectionOptions = {}
  ) {
    this.top = folder;
    this.rules = new IgnoreRules(folder, root);
    this.chosenPatterns = chosen
      .filter(pattern => pattern.includes('*'))
      .map(pattern => picomatch(pattern, { dot: true }));
  }

  /** Let a path pass the ignore rules, should it be added. */
  insist(file: string, evenCredentials: boolean): void {
    this.insisted.set(file, evenCredentials || this.insisted.get(file) === true);
  }

  /** Make the workspace deep enough to hold this path. */
  reach(file: string): void {
    while (!isInside(this.top, file)) {
      this.top = path.dirname(this.top);
    }
  }

  /** Pick a file, or all of a folder. `above` holds the real folders that led here. */
  async add(file: string, above: string[] = []): Promise<void> {
    const status = this.files.has(file) || this.walked.has(file) ? null : statOrNull(file);
    if (!status) {
      return;
    }
    const isAsked = above.length === 0 || status.isDirectory() || lstatSync(file).isSymbolicLink();
    if (isAsked && this.options.divert?.(file, status, await realpath(file))) {
      return;
    }
    if (!(await this.admits(file, status))) {
      return;
    }
    if (status.isFile()) {
      await this.addFile(file, status);
    } else if (status.isDirectory()) {
      const real = await realpath(file);
      if (above.includes(real)) {
        throw new SlipwayError(
          'invalid',
          `${this.nameOf(file)} is a link to a folder that holds it; remove it, or list it in .slipwayignore.`
        );
      }
      this.walked.add(file);
      const entries = await readdir(file).catch(() => this.refuseUnreadable(file));
      if (!entries.some(entry => ENVIRONMENT_MARKS.includes(entry))) {
        this.folders.add(file);
        for (const entry of entries.sort()) {
          await this.add(path.join(file, entry), [...above, real]);
        }
      }
    }
  }

  /** Have a folder exist in the workspace without its content, for code that writes into it. */
  async addEmpty(folder: string): Promise<void> {
    if (
      !this.folders.has(folder) &&
      isInside(this.root, folder) &&
      statOrNull(folder)?.isDirectory()
    ) {
      if (!(await this.linkOut(folder))) {
        this.folders.add(folder);
      }
    }
  }

  /** The entries of a folder that a pattern may match. */
  entries(folder: string): Promise<string[]> {
    const listing = this.listings.get(folder) ?? this.list(folder);
    this.listings.set(folder, listing);
    return listing;
  }

  nameOf(file: string): string {
    return path.relative(this.folder, file);
  }

  private async list(folder: string): Promise<string[]> {
    const status = statOrNull(folder);
    if (!status?.isDirectory() || !isInside(this.root, folder) || (await this.linkOut(folder))) {
      return [];
    }
    const entries = await readdir(folder).catch((): string[] => []);
    return entries.some(entry => ENVIRONMENT_MARKS.includes(entry)) &&
      !isInside(folder, this.folder)
      ? []
      : entries.sort();
  }

  private async admits(file: string, status: Stats): Promise<boolean> {
    const name = this.nameOf(file);
    if (
      !isInside(this.root, file) ||
      name.split('/').some(part => NEVER_BUNDLED.includes(part)) ||
      this.excluded.some(other => isInside(other, file) && !isInside(other, this.folder)) ||
      (await this.linkOut(file))
    ) {
      return false;
    }
    const exact =
      this.insisted.get(file) ||
      this.chosen.includes(file) ||
      this.chosenPatterns.some(matches => matches(file));
    // Choosing a folder overrides ignore rules in it, but credentials are chosen one by one.
    if (!exact && status.isFile() && (hasSecretName(name) || (await isKeyFile(file, status)))) {
      return this.hold(name, 'secret');
    }
    if (exact || this.isInsistedOn(file) || this.chosen.some(chosen => isInside(chosen, file))) {
      return true;
    }
    if (this.rules.ignores(file, status.isDirectory())) {
      if (status.isDirectory()) {
        this.folders.add(file);
      }
      return this.hold(name, 'ignored');
    }
    return true;
  }

  private isInsistedOn(file: string): boolean {
    return this.insisted.has(file) || (file !== '/' && this.isInsistedOn(path.dirname(file)));
  }

  private hold(name: string, reason: HeldFile['reason']): false {
    this.held.set(name, { name, reason });
    return false;
  }

  /** Whether the path leaves the root through a link; if so, that link is kept. */
  private async linkOut(file: string): Promise<boolean> {
    const real = await realpath(file);
    if (isInside(this.root, real)) {
      return false;
    }
    if (!(await this.linkOut(path.dirname(file)))) {
      this.links.set(file, real);
    }
    return true;
  }

  private async addFile(file: string, { size, mode }: Stats): Promise<void> {
    await access(file, constants.R_OK).catch(() => this.refuseUnreadable(file));
    const name = this.nameOf(file);
    this.files.set(file, { path: file, name, size, executable: (mode & 0o100) !== 0 });
    this.bytes += size;
    const { mostBytes = MOST_BYTES } = this.options;
    if (this.files.size > MOST_FILES || this.bytes > mostBytes) {
      throw new SlipwayError(
        'invalid',
        `The notebook's files pass the limit of ${formatBytes(mostBytes)} or ${MOST_FILES} files at ${name}; list large data in .slipwayignore and mount it as a volume.`
      );
    }
  }

  private refuseUnreadable(file: string): never {
    throw new SlipwayError(
      'invalid',
      `${this.nameOf(file)} cannot be read; change its permissions, or list it in .slipwayignore.`
    );
  }
}

/** Keys are often saved under names that say nothing, such as project-4711.json. */
async function isKeyFile(file: string, { size }: Stats): Promise<boolean> {
  return (
    size <= LARGEST_KEY_BYTES &&
    ['', '.json', '.txt', '.yaml', '.yml'].includes(path.extname(file)) &&
    holdsPrivateKey(await readFile(file, 'latin1').catch(() => ''))
  );
}
