import { accessSync, constants, readdirSync, realpathSync, type Stats } from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { SlipwayError } from '../../contract/errors';
import type { HeldFile } from '../../contract/plan';
import { hasSecretName } from '../../core/bundle/secrets';
import { formatBytes } from '../../core/format';
import { errorCode } from '../io/files';
import { isInside, isTop, portableRelative } from '../io/paths';
import type { CheckAhead } from './check-ahead';
import { inspect, type IStampedFile, isWithin, statOrNull } from './disk';
import { IgnoreRules } from './ignore-rules';
import { isTokenFile, mayBeKeyFile, readsAsKey } from './key-files';
import { type IKnownFolder, isIn } from './known-folders';
import { Pace } from './pace';
import { PickedFiles } from './picked-files';
import { ENVIRONMENT_MARKS, isNeverBundled, NEVER_BUNDLED } from './places';
import { type Fault, readingRefusal, refusal } from './refusals';

const MOST_FILES = 100_000;
const MOST_BYTES = 10e9;
const USER = process.getuid?.();

export interface ISelectionOptions {
  /**
   * Asked before all rules, of each path that is added and of each folder and link met in a walk.
   * True leaves it out: the caller takes care of it.
   */
  divert?(file: string, status: Stats, real: string): boolean;
  /** Hold back a named file with a token in it too, since that can travel as a Secret. */
  holdsTokens?: boolean;
  /** Replaces the limit on the size of all files. */
  mostBytes?: number;
  /** With it, files that were bundled before and are untouched are not opened. */
  earlier?: CheckAhead;
}

/** The files picked so far. It decides whether a file may go; `Search` decides which are wanted. */
export class Selection {
  readonly files: PickedFiles;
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
  private readonly realPaths = new Map<string, string>();
  private readonly rules: IgnoreRules;
  private readonly chosenPatterns: picomatch.Matcher[];
  private readonly excluded: string[];
  private readonly pace = new Pace();
  private readonly mostBytes: number;

  constructor(
    private readonly folder: string,
    private readonly root: string,
    private readonly chosen: string[],
    excluded: string[],
    private readonly options: ISelectionOptions = {}
  ) {
    this.top = folder;
    this.files = new PickedFiles(folder);
    this.mostBytes = options.mostBytes ?? MOST_BYTES;
    this.rules = new IgnoreRules(folder, root);
    this.excluded = excluded
      .map(other => path.resolve(other))
      .filter(other => !isWithin(other, folder));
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
    while (!isWithin(this.top, file) && !isInside(this.top, file) && !isTop(this.top)) {
      this.top = path.dirname(this.top);
    }
  }

  /** Pick a file, or all of a folder. What is there but cannot be sent is refused by name. */
  async add(file: string): Promise<void> {
    if (this.pace.isDue()) {
      await this.pace.rest();
    }
    if (!this.files.has(file)) {
      const normal = path.resolve(file);
      await this.visit(normal, inspect(normal, false), []);
    }
  }

  /** Have a folder exist in the workspace without its content, for code that writes into it. */
  async addEmpty(folder: string): Promise<void> {
    if (
      !this.folders.has(folder) &&
      isInside(this.root, folder) &&
      statOrNull(folder)?.isDirectory() &&
      !this.linkOut(folder)
    ) {
      this.folders.add(folder);
    }
  }

  /** The entries of a folder that a pattern may match. */
  entries(folder: string): Promise<string[]> {
    const listing = this.listings.get(folder) ?? this.list(folder);
    this.listings.set(folder, listing);
    return listing;
  }

  nameOf(file: string): string {
    return file[this.folder.length] === '/' && file.startsWith(this.folder)
      ? file.slice(this.folder.length + 1)
      : portableRelative(this.folder, file);
  }

  /** `own` is of the path itself, not of what it links to. `above` holds the real folders walked to here. */
  private async visit(file: string, own: Stats | string, above: string[]): Promise<void> {
    if (this.files.has(file) || this.walked.has(file)) {
      return;
    }
    const isLink = typeof own !== 'string' && own.isSymbolicLink();
    const status = isLink ? inspect(file, true) : own;
    if (typeof status === 'string') {
      return this.refuseIfWanted(file, this.faultOf(file, status, above.length > 0 && !isLink));
    }
    if (above.length === 0 && !status.isFile() && !status.isDirectory() && !this.isOwn(file)) {
      return; // such as /dev/stdout or a database's socket: an address, and no input
    }
    const realParent = this.realPathOf(path.dirname(file));
    const real = isLink ? this.realPathOf(file) : path.join(realParent, path.basename(file));
    const isAsked = above.length === 0 || isLink || status.isDirectory();
    if (
      (isAsked && this.options.divert?.(file, status, real)) ||
      this.isBarred(file) ||
      this.linkOut(file, real)
    ) {
      return;
    }
    if (status.isFile()) {
      const picked = toPicked(file, this.nameOf(file), status);
      const mayHoldToken = this.options.holdsTokens && above.length === 0;
      const isSecret = () =>
        this.isCredential(picked) || (mayHoldToken && isTokenFile(file, picked.size));
      if (!this.isExact(file) && isSecret()) {
        // Choosing a folder overrides ignore rules in it, but credentials are chosen one by one.
        this.hold(file, 'secret');
      } else if (!this.holdsAsIgnored(file, false)) {
        this.pick(picked, status);
      }
    } else if (!status.isDirectory()) {
      this.refuseIfWanted(file, status.isFIFO() ? 'pipe' : status.isSocket() ? 'socket' : null);
    } else if (this.holdsAsIgnored(file, true)) {
      this.folders.add(file);
    } else if (above.includes(real) || (isLink && isWithin(real, realParent))) {
      throw refusal(this.nameOf(file), 'linkAbove');
    } else {
      this.realPaths.set(file, real);
      await this.walk(file, [...above, real]);
    }
  }

  private async walk(folder: string, above: string[]): Promise<void> {
    this.walked.add(folder);
    const name = this.nameOf(folder);
    const pathStart = isTop(folder) ? folder : folder + path.sep;
    const nameStart = name && `${name}/`;
    const mayBeExcluded = this.excluded.some(other => path.dirname(other) === folder);
    const known = mayBeExcluded ? undefined : await this.options.earlier?.ifUntouched(pathStart);
    const entries = known ? null : entriesOf(folder, name);
    const holds = (entry: string) => (known ? isIn(known, entry) : entries!.includes(entry));
    if (ENVIRONMENT_MARKS.some(holds)) {
      return;
    }
    this.folders.add(folder);
    const sieve = this.rules.sieveFor(folder, known && holds);
    const isSpokenOf = (entry: string) =>
      mayBeExcluded || NEVER_BUNDLED.has(entry) || sieve?.test(entry);
    const left = known ? this.takeKnown(known, nameStart, sieve) : entries!;
    for (const entry of left.sort()) {
      if (this.pace.isDue()) {
        await this.pace.rest();
      }
      const file = pathStart + entry;
      const own = isSpokenOf(entry)
        ? inspect(file, false)
        : this.pickIfPlain(file, nameStart + entry);
      if (own) {
        await this.visit(file, own, above);
      }
    }
  }

  /** Takes its known files as one, unless a rule or a limit may part them. Returns the entries left. */
  private takeKnown(known: IKnownFolder, nameStart: string, sieve: RegExp | null): string[] {
    const { cache } = this.options.earlier!;
    const { count, bytes, fingerprint, names, others } = known;
    if (!this.hasRoomFor(known) || sieve?.test(names.replaceAll('/', '\n'))) {
      return names.split('/').concat(others);
    }
    const list = () =>
      names.split('/').map(name => cache.known(known.path + name, nameStart + name));
    this.files.addBlock(known.path, { count, bytes, fingerprint, list });
    return [...others];
  }

  /** The short way, for nearly all entries of an admitted folder. Returns what else is there. */
  private pickIfPlain(file: string, name: string): Stats | string | null {
    const own = inspect(file, false);
    if (typeof own === 'string' || !own.isFile()) {
      return own;
    }
    const picked = toPicked(file, name, own);
    if (this.isCredential(picked)) {
      return own;
    }
    this.pick(picked, own);
    return null;
  }

  private async list(folder: string): Promise<string[]> {
    if (this.pace.isDue()) {
      await this.pace.rest();
    }
    const status = statOrNull(folder);
    if (!status?.isDirectory() || !isInside(this.root, folder) || this.linkOut(folder)) {
      return [];
    }
    try {
      const entries = readdirSync(folder);
      return ENVIRONMENT_MARKS.some(mark => entries.includes(mark)) &&
        !isInside(folder, this.folder)
        ? []
        : entries.sort();
    } catch {
      return []; // the code's own pattern finds nothing there either
    }
  }

  /** Why a path gives an error with this code, unless it simply is not there. */
  private faultOf(file: string, code: string, wasListed: boolean): Fault | null {
    if (code === 'ELOOP') {
      return 'loop';
    }
    if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(code)) {
      return wasListed && path.basename(file).includes('\uFFFD') ? 'misnamed' : null;
    }
    // Elsewhere, a path into a closed folder is as likely a text that names nothing.
    return wasListed || (code === 'EACCES' && this.isOwn(file)) ? 'unreadable' : null;
  }

  private isOwn(file: string): boolean {
    return !isTop(this.folder) && isWithin(this.folder, file);
  }

  private refuseIfWanted(file: string, fault: Fault | null): void {
    if (fault && !this.isBarred(file) && !this.holdsAsIgnored(file, false)) {
      throw refusal(this.nameOf(file), fault);
    }
  }

  private isBarred(file: string): boolean {
    return (
      !isWithin(this.root, file) ||
      this.excluded.some(other => isWithin(other, file)) ||
      isNeverBundled(this.nameOf(file))
    );
  }

  private isExact(file: string): boolean {
    return (
      this.insisted.get(file) ||
      this.chosen.includes(file) ||
      this.chosenPatterns.some(matches => matches(file))
    );
  }

  private isCredential(file: IStampedFile): boolean {
    return (
      !this.options.earlier?.cache.isHarmless(file) &&
      (hasSecretName(file.name) || (mayBeKeyFile(file.path, file.size) && readsAsKey(file.path)))
    );
  }

  private holdsAsIgnored(file: string, isFolder: boolean): boolean {
    const isHeld =
      !this.isExact(file) &&
      !this.isInsistedOn(file) &&
      !this.chosen.some(chosen => isWithin(chosen, file)) &&
      this.rules.ignores(file, isFolder);
    if (isHeld) {
      this.hold(file, 'ignored');
    }
    return isHeld;
  }

  private isInsistedOn(file: string): boolean {
    const above = path.dirname(file);
    return this.insisted.has(file) || (above !== file && this.isInsistedOn(above));
  }

  private hold(file: string, reason: HeldFile['reason']): void {
    const name = this.nameOf(file);
    this.held.set(name, { name, reason });
  }

  /** Whether the path leaves the root through a link; if so, that link is kept. */
  private linkOut(file: string, real = this.realPathOf(file)): boolean {
    if (isWithin(this.root, real)) {
      return false;
    }
    if (!this.linkOut(path.dirname(file))) {
      this.links.set(file, real);
    }
    return true;
  }

  private realPathOf(file: string): string {
    try {
      const real = this.realPaths.get(file) ?? realpathSync.native(file);
      this.realPaths.set(file, real);
      return real;
    } catch (error) {
      throw readingRefusal(this.nameOf(file), errorCode(error));
    }
  }

  private pick(file: IStampedFile, { uid, mode }: Stats): void {
    // Asking costs as much as the rest of a walk, and the mode answers for the user's own files.
    if (uid !== USER || !(mode & 0o400)) {
      try {
        accessSync(file.path, constants.R_OK);
      } catch (error) {
        throw readingRefusal(file.name, errorCode(error));
      }
    }
    this.files.add(file);
    if (!this.hasRoomFor({ count: 0, bytes: 0 })) {
      throw new SlipwayError(
        'invalid',
        `The notebook's files pass the limit of ${formatBytes(this.mostBytes)} or ${MOST_FILES} files at ${file.name}; list large data in .slipwayignore and mount it as a volume.`
      );
    }
  }

  private hasRoomFor({ count, bytes }: { count: number; bytes: number }): boolean {
    return this.files.count + count <= MOST_FILES && this.files.bytes + bytes <= this.mostBytes;
  }
}

function toPicked(file: string, name: string, status: Stats): IStampedFile {
  const { size, mode, mtimeMs, ctimeMs, ino } = status;
  return { path: file, name, size, executable: (mode & 0o100) !== 0, mtimeMs, ctimeMs, ino };
}

function entriesOf(folder: string, name: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    throw readingRefusal(name, errorCode(error));
  }
}
