import path from 'node:path';
import type { Facts } from '../../contract/facts';
import { impliedMentions } from '../../core/bundle/implied';
import { candidatePaths, type Mention, wordsIn } from '../../core/bundle/mentions';
import { fillVariable, hasVariable, Variables, withEnvironment } from '../../core/bundle/variables';
import { expandHome, isInside, portableRelative } from '../io/paths';
import type { Detours } from './detours';
import { statOrNull } from './disk';
import { isWrittenFirst } from './inputs';
import { Listings, type Probe, probeFor } from './listings';
import type { OutsidePaths } from './outside';
import { isAbsolute, plainPart } from './places';
import type { Selection } from './selection';
import { readInPlace, readSettings, readSource } from './sources';
import { type Import, Taker } from './taker';

/** Stands for `__file__`, since such a path starts from its module and from nowhere else. */
const IN_MODULE = /^<module (\d+)>(.*)$/s;

export interface ICode {
  /** The working folder. */
  folder: string;
  facts: Facts[];
  /** Other text that the code will see, such as parameter values. */
  texts: string[];
  analyse(sources: string[]): Promise<Facts[]>;
}

interface IBundle {
  document: string;
  root: string;
  importPaths: string[];
  selection: Selection;
  detours: Detours;
  outside: OutsidePaths;
  facts: { file: string; facts: Facts[] }[];
}

/** A mention as the code has it, with the folder of the file that does. */
interface IWritten extends Mention {
  from: string;
}

/** Follows code to the files that it names, and those to more, until nothing new turns up. */
export class Search {
  readonly variables: Variables;
  private readonly taker: Taker;
  private readonly listings = new Listings();
  private readonly moduleFolders: string[] = [];
  private readonly unspelled = new Map<string, IWritten>();
  private readonly noted = new Set<string>();
  /** With their variables filled in. */
  private readonly mentions: (Mention & { probe: Probe })[] = [];
  /** Their texts, without a leading dot. */
  private readonly words = new Set<string>();
  private readonly imports: (Import & { probe: Probe })[] = [];
  /** For each base, how many of the imports and mentions have been tried from it. */
  private readonly done = new Map<
    string,
    { imports: number; mentions: number; isEntered: boolean }
  >();
  private readonly opened = new Set<string>();

  constructor(
    private readonly code: ICode,
    private readonly bundle: IBundle
  ) {
    this.taker = new Taker(
      code.folder,
      bundle.root,
      bundle.selection,
      this.listings,
      bundle.detours
    );
    this.variables = new Variables(name => bundle.detours.around.pathIn(name));
    this.opened.add(bundle.document);
  }

  /** `included` holds names and patterns, and `needed` absolute paths. */
  async run(included: string[], needed: string[]): Promise<void> {
    const { folder, facts, texts } = this.code;
    for (const text of included) {
      if (isAbsolute(text)) {
        this.bundle.outside.note({ text, use: 'listed' }, true);
      } else {
        await this.taker.take(folder, { text, use: 'listed' });
      }
    }
    for (const file of needed) {
      await this.taker.takePath(file, folder, { isListed: true, isSure: true, isPattern: false });
    }
    texts.forEach(text => this.write({ text, use: 'named' }, folder));
    await this.learn(facts, folder);
    do {
      await this.spell();
      await this.takeOutside();
      for (const base of this.taker.bases) {
        await this.searchFrom(base);
      }
      for (const base of this.bundle.importPaths) {
        const listing = this.listings.of(base);
        for (const found of this.imports.filter(({ probe }) => listing.mayHold(probe))) {
          await this.taker.takeModule(base, found);
        }
      }
    } while (await this.openNamedFiles());
  }

  workingFolders(): string[] {
    return [...this.taker.entered, ...this.taker.bases, ...this.taker.mountedBases];
  }

  /** `from` is the folder of the file that the facts are about. */
  private async learn(cells: Facts[], from: string): Promise<void> {
    const file = `<module ${this.moduleFolders.push(from) - 1}>/file`;
    const placed = <T extends { text: string }>(item: T) =>
      hasVariable(item.text) ? { ...item, text: fillVariable(item.text, '__file__', file) } : item;
    for (const facts of cells) {
      for (const found of facts.imports) {
        if (found.level === 0) {
          this.imports.push({ ...found, probe: probeFor(found.module) });
        } else {
          await this.taker.takeModule(path.join(from, '../'.repeat(found.level - 1)), found);
        }
      }
      this.variables.learn(facts.bindings.map(placed));
      facts.paths.forEach(mention => this.write(placed(mention), from));
      impliedMentions(facts).forEach(mention => this.write(mention, from));
    }
  }

  private async takeOutside(): Promise<void> {
    const { taker } = this;
    const { bundled, mounted, entered } = await this.bundle.outside.settle(name =>
      isWrittenFirst(name, this.code.facts, this.variables)
    );
    for (const { text, use } of bundled) {
      await taker.take(this.code.folder, { text: relativeTo(this.code.folder, text), use });
    }
    entered.forEach(folder => taker.bases.add(folder));
    mounted.forEach(file => taker.readInPlace(file));
    for (const base of taker.mountedBases) {
      const listing = this.listings.of(base);
      this.imports.forEach(
        found => listing.mayHold(found.probe) && taker.readModuleInPlace(base, found)
      );
    }
  }

  private write({ text: spelled, use }: Mention, from: string): void {
    const text = withEnvironment(spelled);
    this.unspelled.set(`${from}\0${use}\0${text}`, { text, use, from });
  }

  private async spell(): Promise<void> {
    for (const [key, written] of this.unspelled) {
      for (const spelling of this.variables.spellings(written)) {
        const { size } = this.noted;
        if (this.noted.add(`${written.from}\0${spelling.use}\0${spelling.text}`).size > size) {
          await this.note(spelling, written.from);
        }
      }
      // Each source that is read later may give the others' variables more values.
      if (!hasVariable(written.text)) {
        this.unspelled.delete(key);
      }
    }
  }

  private async note(spelling: Mention, from: string): Promise<void> {
    const [, module, rest] = IN_MODULE.exec(spelling.text) ?? [];
    for (const mention of candidatePaths(module ? { ...spelling, text: `.${rest}` } : spelling)) {
      if (module) {
        await this.taker.take(this.moduleFolders[Number(module)] ?? from, mention, true);
      } else if (isAbsolute(mention.text) && (mention.text !== '~' || mention.use !== 'named')) {
        this.bundle.outside.note(mention);
      } else {
        const probe = probeFor(mention.text);
        this.mentions.push({ text: mention.text, use: mention.use, probe });
        this.words.add(mention.text.replace(/^\./, ''));
        if (from !== this.code.folder && this.listings.of(from).mayHold(probe)) {
          await this.taker.take(from, mention);
        }
        if (spelling.text.startsWith('*/')) {
          await this.taker.takeFromProjectRoot(mention);
        }
      }
    }
  }

  private async searchFrom(base: string): Promise<void> {
    const { taker, imports, mentions } = this;
    const listing = this.listings.of(base);
    const isEntered = taker.entered.has(base);
    const earlier = this.done.get(base);
    const done = earlier?.isEntered === isEntered ? earlier : { imports: 0, mentions: 0 };
    this.done.set(base, { imports: imports.length, mentions: mentions.length, isEntered });
    await this.bundle.selection.addEmpty(base);
    for (const found of imports.slice(done.imports)) {
      if (listing.mayHold(found.probe)) {
        await taker.takeModule(base, found);
      }
    }
    // Above the notebook lies everything else, so a guess there must be a narrow one.
    const isAbove = base !== this.code.folder && isInside(base, this.code.folder);
    const isNarrow = ({ text }: Mention) => {
      const [first] = path.posix.normalize(text).split('/');
      return first !== '..' && (isEntered || !first.includes('*'));
    };
    for (const mention of mentions.slice(done.mentions)) {
      if (listing.mayHold(mention.probe) && (!isAbove || isNarrow(mention))) {
        await taker.take(base, mention, isEntered);
      }
    }
    await this.takeSpelledApart(base);
  }

  /** As in `name + suffix`, where the code spells the two in different places. */
  private async takeSpelledApart(base: string): Promise<void> {
    for (const entry of await this.bundle.selection.entries(base)) {
      const { name, ext } = path.parse(entry);
      if (ext && this.words.has(name) && this.words.has(ext.slice(1))) {
        await this.taker.take(base, { text: entry, use: 'named' });
      }
    }
  }

  /** A `.env` file names data too. Only what exists is noted, since the rest may be a password. */
  private async openHeldSettings(): Promise<boolean> {
    const { selection, detours, document } = this.bundle;
    const { isRemote, userHome } = detours.around;
    const { size } = this.unspelled;
    for (const { name, reason } of isRemote ? [...selection.held.values()] : []) {
      const file = path.resolve(document, '..', name);
      if (reason === 'secret' && !this.opened.has(file)) {
        this.opened.add(file);
        wordsIn(await readSettings(file))
          .filter(({ text }) =>
            statOrNull(path.resolve(this.code.folder, expandHome(text, userHome)))
          )
          .forEach(mention => this.write(mention, this.code.folder));
      }
    }
    return this.unspelled.size > size;
  }

  /** Returns whether any of them had something to say. */
  private async openNamedFiles(): Promise<boolean> {
    let hasNews = await this.openHeldSettings();
    for (const file of this.taker.named) {
      if (this.opened.has(file)) {
        continue;
      }
      this.opened.add(file);
      const picked = this.bundle.selection.files.get(file);
      const { code, text } = await (picked ? readSource(picked) : readInPlace(file));
      // What code on a volume has beside it is there too.
      const from = picked ? path.dirname(file) : this.code.folder;
      wordsIn(text ?? '').forEach(mention => this.write(mention, from));
      if (code) {
        // A script's own folder is on its import path.
        if (!picked) {
          this.taker.readInPlace(path.dirname(file));
        } else if (!statOrNull(path.join(from, '__init__.py'))) {
          this.taker.bases.add(from);
        }
        const facts = await this.code.analyse(code);
        this.bundle.facts.push({ file, facts });
        await this.learn(facts, from);
      }
      hasNews ||= Boolean(code ?? text);
    }
    return hasNews;
  }
}

/** A pattern's computed part stays as it is. */
function relativeTo(folder: string, text: string): string {
  const computed = /[^/]*\*.*/s.exec(text)?.[0] ?? '';
  return path.posix.join(portableRelative(folder, plainPart(text)), computed);
}
