import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { SlipwayError } from '../../contract/errors';
import { decodeText } from '../io/files';
import { isTop, portableRelative } from '../io/paths';
import { isWithin, statOrNull } from './disk';

/** Later files win, so `.slipwayignore` can let through what git ignores. */
const RULE_FILES = ['.gitignore', '.slipwayignore'];

interface IRules {
  /** Compiled on first use, since most names are ruled out without it. */
  matcher(): Ignore;
  /** For each rule, an expression that the name of a file or folder must match if the rule does. */
  hints: string[];
}

/** Git's ignore rules as they apply around one notebook. */
export class IgnoreRules {
  private readonly top: string;
  private readonly rules = new Map<string, IRules | null>();
  private readonly sieves = new Map<string, RegExp | null>();
  private readonly verdicts = new Map<string, boolean>();

  constructor(
    private readonly notebookFolder: string,
    root: string
  ) {
    let folder = notebookFolder;
    while (!existsSync(path.join(folder, '.git')) && folder !== root && !isTop(folder)) {
      folder = path.dirname(folder);
    }
    this.top = existsSync(path.join(folder, '.git')) ? folder : notebookFolder;
  }

  ignores(file: string, isFolder: boolean): boolean {
    // A notebook in an ignored scratch folder still needs the files beside it.
    if (isWithin(file, this.notebookFolder)) {
      return false;
    }
    const verdict =
      this.verdicts.get(file) ??
      (this.ignores(path.dirname(file), true) || this.matches(file, isFolder));
    this.verdicts.set(file, verdict);
    return verdict;
  }

  /**
   * Names of a folder's entries that any rule may speak of; it can test many at once, one a line.
   * Trying every rule on every file is slow. `holds` spares asking the disk for files of rules.
   */
  sieveFor(folder: string, holds?: (entry: string) => boolean): RegExp | null {
    if (holds && !RULE_FILES.some(holds)) {
      this.rules.set(folder, null);
    }
    if (!this.sieves.has(folder)) {
      const above = isWithin(folder, this.top) ? null : this.sieveFor(path.dirname(folder));
      const own = this.rulesIn(folder)?.hints ?? [];
      const all = above ? [...own, above.source] : own;
      this.sieves.set(folder, own.length ? new RegExp(all.join('|'), 'm') : above);
    }
    return this.sieves.get(folder)!;
  }

  /** The nearest rule file that speaks of the path decides. */
  private matches(file: string, isFolder: boolean): boolean {
    if (!this.sieveFor(path.dirname(file))?.test(path.basename(file))) {
      return false;
    }
    for (let folder = path.dirname(file); ; folder = path.dirname(folder)) {
      const rules = this.rulesIn(folder)?.matcher();
      if (rules) {
        const { ignored, unignored } = rules.test(
          portableRelative(folder, file) + (isFolder ? '/' : '')
        );
        if (ignored || unignored) {
          return ignored;
        }
      }
      if (isWithin(folder, this.top)) {
        return false;
      }
    }
  }

  private rulesIn(folder: string): IRules | null {
    if (!this.rules.has(folder)) {
      this.rules.set(folder, this.read(folder));
    }
    return this.rules.get(folder)!;
  }

  /** Null too where the rules cover the notebook itself. */
  private read(folder: string): IRules | null {
    const files = RULE_FILES.map(name => path.join(folder, name)).filter(file =>
      statOrNull(file)?.isFile()
    );
    if (files.length === 0) {
      return null;
    }
    const text = files.map(file => this.textOf(file)).join('\n');
    let compiled: Ignore | undefined;
    const matcher = () =>
      (compiled ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(text));
    const own = portableRelative(folder, this.notebookFolder);
    return own && isWithin(folder, this.notebookFolder) && matcher().ignores(`${own}/`)
      ? null
      : { matcher, hints: text.split(/\r?\n/).flatMap(hintOf) };
  }

  private textOf(file: string): string {
    try {
      return decodeText(readFileSync(file));
    } catch {
      throw new SlipwayError(
        'invalid',
        `${portableRelative(this.notebookFolder, file)} cannot be read, so it is unknown what to leave out; change its permissions.`
      );
    }
  }
}

/** The longest plain piece of a rule's last part. It may match more names than the rule, never fewer. */
function hintOf(rule: string): string[] {
  const line = rule.replace(/(?<=.)\/ *$/, '');
  if (rule.startsWith('#') || /^ *$/.test(rule)) {
    return [];
  }
  const [, before, unclear] = /^!?([^[\\]*)(.*)$/s.exec(line)!;
  const last = unclear.includes('/') ? '*' : before.split('/').at(-1)! + (unclear && '*');
  const pieces = last.split(/[*?\s]+/);
  const longest = pieces.reduce((best, piece) => (piece.length > best.length ? piece : best));
  const at = pieces.indexOf(longest);
  const plain = longest.replace(/[.+^$(){}|\]]/g, '\\$&');
  return [plain ? `${at === 0 ? '^' : ''}${plain}${at === pieces.length - 1 ? '$' : ''}` : '^'];
}
