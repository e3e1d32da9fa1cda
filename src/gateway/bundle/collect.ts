import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { Facts } from '../../contract/facts';
import type { Bundle, HeldFile } from '../../contract/plan';
import { companionsOf, impliedMentions } from '../../core/bundle/implied';
import { fillVariable, Variables } from '../../core/bundle/variables';
import { candidatePaths, type Mention, wordsIn } from '../../core/bundle/mentions';
import { readNotebook } from '../../core/notebook/read';
import { runnableCells } from '../../core/plan/steps';
import { decodeText, isInside } from '../io/files';
import { expand } from './patterns';
import { type IPickedFile, Selection, statOrNull } from './selection';

const LARGEST_READ_BYTES = 1 << 20;
const NAMES_OTHER_FILES = /(\.(ya?ml|json|toml|ini|cfg|conf|sh|txt)|\/[Mm]akefile)$/;
const SYSTEM_FOLDERS = /^\/(dev|proc|sys|etc|usr|bin|sbin|lib|var\/run|run)(\/|$)/;
const PROJECT_MARKS = ['.git', 'pyproject.toml', 'setup.py', 'setup.cfg', '.here'];
/** Stands for `__file__`, since such a path starts from its module and from nowhere else. */
const IN_MODULE = /^<module (\d+)>(.*)$/s;

export interface ICollectRequest {
  notebook: string;
  root: string;
  facts: Facts[];
  /** Other text that the code will see, such as parameter values. */
  texts: string[];
  include: string[];
  exclude: string[];
  analyse(sources: string[]): Promise<Facts[]>;
}

export interface ICollected extends Omit<Bundle, 'version' | 'files'> {
  files: IPickedFile[];
  held: HeldFile[];
  /** Absolute paths in the code. `isInput`: one exists here and is not plainly an output. */
  outside: { name: string; isInput: boolean }[];
}

/** Find the local modules and data files that a notebook uses, and those that they use. */
export function collectFiles(request: ICollectRequest): Promise<ICollected> {
  return new Collector(request).collect();
}

class Collector {
  private readonly folder: string;
  private readonly selection: Selection;
  /** Folders that a relative path or an import may start from, as after `sys.path.append`. */
  private readonly bases: Set<string>;
  /** As the code has them, with the folder of the file that does. */
  private readonly asWritten: { mention: Mention; from: string }[] = [];
  /** Those of the bases that are, at some point, the working folder. */
  private readonly entered: Set<string>;
  private readonly variables = new Variables();
  private readonly moduleFolders: string[] = [];
  /** With their variables filled in. */
  private readonly mentions: Mention[] = [];
  private readonly imports: Facts['imports'] = [];
  private readonly tried = new Set<string>();
  private readonly opened = new Set<string>();
  private readonly outside = new Map<string, boolean>();
  private top: string;

  constructor(private readonly request: ICollectRequest) {
    this.top = this.folder = path.dirname(request.notebook);
    this.bases = new Set([this.folder]);
    this.entered = new Set([this.folder]);
    const chosen = request.include.map(name => path.resolve(this.folder, name));
    this.selection = new Selection(this.folder, request.root, chosen, request.exclude);
  }

  async collect(): Promise<ICollected> {
    const { facts, texts, include } = this.request;
    for (const name of include) {
      const file = path.resolve(this.folder, name);
      if (!name.includes('*') && !statOrNull(file)) {
        throw new SlipwayError(
          'invalid',
          `${name} is chosen for the bundle but does not exist beside the notebook; correct its name, or stop including it.`
        );
      }
      await this.take(this.folder, {
        text: path.relative(this.folder, file) || '.',
        use: 'listed'
      });
    }
    texts.forEach(text =>
      this.asWritten.push({ mention: { text, use: 'named' }, from: this.folder })
    );
    for (const cell of facts) {
      await this.learn(cell, this.folder);
    }
    // A file that is taken can name more files, and more folders to look in.
    for (let before = -1; before !== this.tried.size;) {
      before = this.tried.size;
      for (const { mention, from } of this.asWritten) {
        // Each source that is read may give its variables more values.
        if (
          this.isNew('spell', from, mention.text, mention.use, String(this.moduleFolders.length))
        ) {
          for (const spelling of this.variables.spellings(mention)) {
            await this.note(spelling, from);
          }
        }
      }
      for (const base of this.bases) {
        for (const found of this.imports) {
          await this.takeModule(base, found);
        }
        for (const mention of this.mentions) {
          if (this.mayStartFrom(base, mention)) {
            await this.take(base, mention, this.entered.has(base));
          }
        }
        await this.takeSpelledApart(base);
      }
    }
    return this.result();
  }

  /** `from` is the folder of the file that the facts are about. */
  private async learn(facts: Facts, from: string): Promise<void> {
    for (const found of facts.imports) {
      if (found.level === 0) {
        this.imports.push(found);
      } else {
        await this.takeModule(path.join(from, '../'.repeat(found.level - 1)), found);
      }
    }
    const file = `<module ${this.moduleFolders.push(from) - 1}>/file`;
    const placed = <T extends { text: string }>(item: T) => ({
      ...item,
      text: fillVariable(item.text, '__file__', file)
    });
    this.variables.learn(facts.bindings.map(placed));
    [...facts.paths.map(placed), ...impliedMentions(facts)].forEach(mention =>
      this.asWritten.push({ mention, from })
    );
  }

  private async note(spelling: Mention, from: string): Promise<void> {
    if (!this.isNew('note', from, spelling.text, spelling.use)) {
      return;
    }
    const [, module, rest] = IN_MODULE.exec(spelling.text) ?? [];
    for (const mention of candidatePaths(module ? { ...spelling, text: `.${rest}` } : spelling)) {
      if (module) {
        await this.take(this.moduleFolders[Number(module)] ?? from, mention, true);
      } else if (/^(\/|~\/)/.test(mention.text)) {
        await this.noteOutside(mention);
      } else {
        this.mentions.push(mention);
        await this.take(from, mention);
        if (spelling.text.startsWith('*/')) {
          await this.takeFromProjectRoot(mention);
        }
      }
    }
  }

  /** A folder that the code works out for itself is often the project's root. */
  private async takeFromProjectRoot(mention: Mention): Promise<void> {
    const [first] = mention.text.split('/');
    if (first === '..' || first.includes('*') || statOrNull(path.join(this.folder, first))) {
      return;
    }
    for (let folder = this.folder; isInside(this.request.root, folder) && folder !== '/';) {
      if (PROJECT_MARKS.some(mark => statOrNull(path.join(folder, mark)))) {
        // Code that looks for .git needs only that it is there.
        await (first === '.git'
          ? this.selection.addEmpty(path.join(folder, first))
          : this.take(folder, mention));
        return;
      }
      folder = path.dirname(folder);
    }
  }

  private async noteOutside({ text, use }: Mention): Promise<void> {
    const name = path
      .normalize(text.includes('*') ? text.replace(/[^/]*\*.*/s, '') : text)
      .replace(/\/$/, '');
    if (name.length > 1 && name !== '/tmp' && !SYSTEM_FOLDERS.test(name)) {
      const exists = Boolean(statOrNull(name.replace(/^~/, homedir())));
      this.outside.set(name, this.outside.get(name) || (exists && use !== 'written'));
    }
  }

  /** Above the notebook lies everything else, so a guess there must be a narrow one. */
  private mayStartFrom(base: string, { text }: Mention): boolean {
    const [first] = path.normalize(text).split('/');
    const isAbove = base !== this.folder && isInside(base, this.folder);
    return !isAbove || (first !== '..' && (this.entered.has(base) || !first.includes('*')));
  }

  private isNew(...attempt: string[]): boolean {
    return this.tried.size !== this.tried.add(attempt.join('\0')).size;
  }

  /** `isSure`: the path does start from `base`, which is otherwise one guess among several. */
  private async take(
    base: string,
    { text, use }: Mention,
    isSure = base === this.folder
  ): Promise<void> {
    if (!this.isNew(base, text, use, String(isSure))) {
      return;
    }
    const literal = path.resolve(base, text);
    if (isSure) {
      this.reach(literal);
      if (use === 'entered' && base === this.folder) {
        this.entered.add(literal);
      }
    }
    const [first] = text.split('/');
    if (first !== text && !/[*?[]/.test(first) && !statOrNull(path.join(base, first))) {
      return;
    }
    await this.selection.addEmpty(path.dirname(literal.replace(/\*.*/s, '*')));
    if (use === 'written') {
      return;
    }
    const isPattern = text.includes('*') || (use === 'listed' && !statOrNull(literal));
    for (const file of isPattern ? await expand(this.selection, base, text) : [literal]) {
      const status = statOrNull(file);
      if (status?.isFile()) {
        await this.takeFile(file, !isPattern);
      } else if (status?.isDirectory()) {
        await this.takeFolder(file, base, {
          isListed: use === 'listed' && isSure,
          isSure,
          isPattern
        });
      }
    }
    // As in `%load_ext name`, `python -m name` and `importlib.import_module("name")`.
    if (/^[A-Za-z_]\w*(\.\w+)*$/.test(text)) {
      await this.takeModule(base, { module: text, level: 0, names: [] });
    }
  }

  /** As in `name + suffix`, where the code spells the two in different places. */
  private async takeSpelledApart(base: string): Promise<void> {
    const texts = new Set(this.mentions.map(({ text }) => text.replace(/^\./, '')));
    for (const entry of await this.selection.entries(base)) {
      const { name, ext } = path.parse(entry);
      if (ext && texts.has(name) && texts.has(ext.slice(1))) {
        await this.take(base, { text: entry, use: 'named' });
      }
    }
  }

  private async takeFolder(
    folder: string,
    base: string,
    how: Record<'isListed' | 'isSure' | 'isPattern', boolean>
  ) {
    const isAbove = isInside(folder, this.folder) || isInside(folder, base);
    // "." and ".." are places to start from; they go whole only if the code lists them.
    if (!isAbove || how.isListed) {
      await this.selection.add(folder);
    }
    if (!how.isPattern && (how.isSure || !isAbove) && isInside(this.request.root, folder)) {
      this.bases.add(folder);
    }
  }

  private async takeFile(file: string, lookInside: boolean): Promise<void> {
    await this.selection.add(file);
    for (const companion of companionsOf(file)) {
      await this.selection.add(companion);
    }
    if (lookInside) {
      await this.lookInside(file);
    }
  }

  private async takeModule(
    base: string,
    { module, names }: Facts['imports'][number]
  ): Promise<void> {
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

  private async takeModuleAt(stem: string): Promise<void> {
    await this.takeFile(`${stem}.py`, true);
    const init = path.join(stem, '__init__.py');
    if (statOrNull(init)) {
      // A package goes whole, since it may load its own modules and data by computed names.
      await this.selection.add(stem);
      await this.lookInside(init);
    }
  }

  private async lookInside(file: string): Promise<void> {
    const picked = this.selection.files.get(file);
    const isCode = /\.(i?py|ipynb)$/.test(file);
    const worthReading = isCode || (NAMES_OTHER_FILES.test(file) && picked && picked.size < 65_536);
    if (!picked || !worthReading || this.opened.has(file) || file === this.request.notebook) {
      return;
    }
    this.opened.add(file);
    if (file.endsWith('.py') && picked.size > LARGEST_READ_BYTES) {
      return;
    }
    const text = decodeText(await readFile(file));
    const from = path.dirname(file);
    if (!isCode) {
      wordsIn(text).forEach(mention => this.asWritten.push({ mention, from }));
      return;
    }
    // A script's own folder is on its import path.
    if (!statOrNull(path.join(from, '__init__.py'))) {
      this.bases.add(from);
    }
    for (const facts of await this.request.analyse(
      file.endsWith('.ipynb') ? cellsOf(text) : [text]
    )) {
      await this.learn(facts, from);
    }
  }

  /** Make the workspace deep enough to hold this path. */
  private reach(file: string): void {
    while (!isInside(this.top, file)) {
      this.top = path.dirname(this.top);
    }
  }

  private result(): ICollected {
    const { files, folders, links, held } = this.selection;
    [...files.keys(), ...folders, ...links.keys()].forEach(file => this.reach(file));
    const filled = new Set([...files.keys()].map(file => path.dirname(file)));
    const name = (file: string) => this.selection.nameOf(file);
    const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);
    return {
      folder: path.relative(path.dirname(this.top), this.folder),
      files: [...files.values()].sort(byName),
      emptyFolders: [...folders]
        .filter(folder => !filled.has(folder) && !isInside(folder, this.folder))
        .map(name)
        .sort(),
      links: [...links].map(([file, target]) => ({ name: name(file), target })).sort(byName),
      held: [...held.values()].sort(byName),
      outside: [...this.outside].map(([name, isInput]) => ({ name, isInput }))
    };
  }
}

function cellsOf(text: string): string[] {
  try {
    const notebook = readNotebook(text, '');
    return runnableCells(notebook).map(index => notebook.cells[index].source);
  } catch {
    return []; // `%run` will say what is wrong with it
  }
}
