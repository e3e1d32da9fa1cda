import path from 'node:path';
import type { Facts } from '../../contract/facts';
import { companionsOf } from '../../core/bundle/implied';
import type { Mention } from '../../core/bundle/mentions';
import { isInside, isTop, topOf } from '../io/paths';
import type { Detours } from './detours';
import { statOrNull } from './disk';
import { type Listings, probeFor } from './listings';
import { expand, WILDCARD } from './patterns';
import { plainPart } from './places';
import type { Selection } from './selection';

const PROJECT_MARKS = ['.git', 'pyproject.toml', 'setup.py', 'setup.cfg', '.here'];
const DOTTED_NAME = /^[A-Za-z_]\w*(\.\w+)*$/;

export type Import = Facts['imports'][number];

/** Picks the files that one path or import stands for, in code that starts in `folder`. */
export class Taker {
  /** Folders that a relative path or an import may start from, as after `sys.path.append`. */
  readonly bases: Set<string>;
  /** Those of the bases that are, at some point, the working folder. */
  readonly entered: Set<string>;
  /** Files that were named one by one, and so may name others. */
  readonly named = new Set<string>();
  /** Folders on volumes that imports may come from. */
  readonly mountedBases = new Set<string>();
  private readonly tried = new Set<string>();
  /** The folder that files may be bundled from. */
  private readonly reach: string;
  private project?: string;

  constructor(
    private readonly folder: string,
    private readonly root: string,
    private readonly selection: Selection,
    private readonly listings: Listings,
    private readonly detours: Detours
  ) {
    this.reach = detours.around.isRemote ? topOf(folder) : root;
    this.bases = new Set([folder]);
    this.entered = new Set([folder]);
  }

  /** `isSure`: the path does start from `base`, which is otherwise one guess among several. */
  async take(base: string, { text, use }: Mention, isSure = base === this.folder): Promise<void> {
    if (!this.isNew(base, text, use, String(isSure))) {
      return;
    }
    const literal = path.resolve(base, text);
    if (isSure && (base !== this.folder || text.includes('..'))) {
      this.selection.reach(literal);
    }
    if (isSure && use === 'entered' && base === this.folder) {
      this.entered.add(literal);
    }
    const [first] = text.split('/', 1);
    if (first !== text && !WILDCARD.test(first) && !statOrNull(path.join(base, first))) {
      await this.selection.add(path.join(base, first)); // refused if it is a loop of links
      return;
    }
    const parent = path.dirname(literal.replace(/\*.*/s, '*'));
    if (!this.detours.takesFolder(parent)) {
      await this.selection.addEmpty(parent);
    }
    if (use === 'written' || (text.includes('*') && this.isLeftInPlace(plainPart(literal)))) {
      return;
    }
    const isPattern = text.includes('*') || (use === 'listed' && !statOrNull(literal));
    for (const file of isPattern ? await expand(this.selection, base, text) : [literal]) {
      await this.takePath(file, base, { isListed: use === 'listed' && isSure, isSure, isPattern });
    }
    // As in `%load_ext name`, `python -m name` and `importlib.import_module("name")`.
    if (DOTTED_NAME.test(text)) {
      await this.takeModule(base, { module: text, level: 0, names: [] });
    }
  }

  async takePath(
    file: string,
    base: string,
    how: Record<'isListed' | 'isSure' | 'isPattern', boolean>
  ): Promise<void> {
    const status = statOrNull(file);
    if (status?.isFile()) {
      await this.takeFile(file, !how.isPattern);
    } else if (status?.isDirectory()) {
      const isAbove = isInside(file, this.folder) || isInside(file, base);
      // "." and ".." are places to start from; they go whole only if the code lists them.
      if (!isAbove || how.isListed) {
        await this.selection.add(file);
      }
      if (!how.isPattern && (how.isSure || !isAbove)) {
        if (this.detours.isLinked(file)) {
          this.readInPlace(file);
        } else if (isInside(this.reach, file)) {
          this.bases.add(file);
        }
      }
    } else {
      await this.selection.add(file); // refused if it is there and cannot be sent
    }
  }

  async takeModule(base: string, { module, names }: Import): Promise<void> {
    if (!this.isNew(base, 'import', module, ...names)) {
      return;
    }
    let stem = base;
    for (const part of module.split('.').filter(Boolean)) {
      stem = path.join(stem, part);
      await this.takeModuleAt(stem);
    }
    for (const name of names) {
      await this.takeModuleAt(path.join(stem, name));
    }
  }

  /** A folder that the code works out for itself is often the project's root. */
  async takeFromProjectRoot(mention: Mention): Promise<void> {
    const [first] = mention.text.split('/');
    const project = (this.project ??= this.findProject());
    const isCandidate =
      project &&
      first !== '..' &&
      !first.includes('*') &&
      this.listings.of(project).mayHold(probeFor(first));
    if (isCandidate && !statOrNull(path.join(this.folder, first))) {
      // Code that looks for .git needs only that it is there.
      await (first === '.git'
        ? this.selection.addEmpty(path.join(project, first))
        : this.take(project, mention));
    }
  }

  /** Note the code that a mounted file or folder may hold. */
  readInPlace(file: string): void {
    const status = statOrNull(file);
    if (status?.isFile()) {
      this.named.add(file);
    } else if (status?.isDirectory()) {
      this.mountedBases.add(file);
    }
  }

  /** Find a module in such a folder, for the imports and paths in it. */
  readModuleInPlace(base: string, { module, names }: Import): void {
    const parts = module.split('.');
    const stems = [
      ...parts.map((_, at) => path.join(base, ...parts.slice(0, at + 1))),
      ...names.map(name => path.join(base, ...parts, name))
    ];
    stems
      .flatMap(stem => [`${stem}.py`, path.join(stem, '__init__.py')])
      .forEach(file => this.readInPlace(file));
  }

  /** Many small files that match a pattern count as their folder does. */
  private isLeftInPlace(folder: string): boolean {
    const status = isInside(folder, this.folder) ? null : statOrNull(folder);
    return Boolean(status && this.detours.takes(folder, status) && this.detours.isLinked(folder));
  }

  /** Empty where there is none. */
  private findProject(): string {
    for (
      let folder = this.folder;
      isInside(this.root, folder) && !isTop(folder);
      folder = path.dirname(folder)
    ) {
      if (PROJECT_MARKS.some(mark => statOrNull(path.join(folder, mark)))) {
        return folder;
      }
    }
    return '';
  }

  private async takeModuleAt(stem: string): Promise<void> {
    await this.takeFile(`${stem}.py`, true);
    const init = path.join(stem, '__init__.py');
    if (statOrNull(init)) {
      // A package goes whole, since it may load its own modules and data by computed names.
      await this.selection.add(stem);
      this.named.add(init);
    }
  }

  private async takeFile(file: string, isNamed: boolean): Promise<void> {
    for (const part of [file, ...companionsOf(file)]) {
      await this.selection.add(part);
    }
    if (isNamed && (this.selection.files.has(file) || this.detours.isLinked(file))) {
      this.named.add(file);
    }
  }

  private isNew(...attempt: string[]): boolean {
    return this.tried.size !== this.tried.add(attempt.join('\0')).size;
  }
}
