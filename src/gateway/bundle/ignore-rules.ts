import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { decodeText, isInside } from '../io/files';

/** Later files win, so `.slipwayignore` can let through what git ignores. */
const RULE_FILES = ['.gitignore', '.slipwayignore'];

/** Git's ignore rules as they apply around one notebook. */
export class IgnoreRules {
  private readonly top: string;
  private readonly rules = new Map<string, Ignore>();
  private readonly verdicts = new Map<string, boolean>();

  constructor(
    private readonly notebookFolder: string,
    root: string
  ) {
    let folder = notebookFolder;
    while (!existsSync(path.join(folder, '.git')) && folder !== root && folder !== '/') {
      folder = path.dirname(folder);
    }
    this.top = existsSync(path.join(folder, '.git')) ? folder : notebookFolder;
  }

  ignores(file: string, isFolder: boolean): boolean {
    // A notebook in an ignored scratch folder still needs the files beside it.
    if (isInside(file, this.notebookFolder)) {
      return false;
    }
    const verdict =
      this.verdicts.get(file) ??
      (this.ignores(path.dirname(file), true) || this.matches(file, isFolder));
    this.verdicts.set(file, verdict);
    return verdict;
  }

  /** The nearest rule file that speaks of the path decides. */
  private matches(file: string, isFolder: boolean): boolean {
    for (let folder = path.dirname(file); ; folder = path.dirname(folder)) {
      const rules = this.rulesIn(folder);
      const own = path.relative(folder, this.notebookFolder);
      if (!(own && isInside(folder, this.notebookFolder) && rules.ignores(`${own}/`))) {
        const { ignored, unignored } = rules.test(
          path.relative(folder, file) + (isFolder ? '/' : '')
        );
        if (ignored || unignored) {
          return ignored;
        }
      }
      if (isInside(folder, this.top)) {
        return false;
      }
    }
  }

  private rulesIn(folder: string): Ignore {
    let rules = this.rules.get(folder);
    if (!rules) {
      const files = RULE_FILES.map(name => path.join(folder, name)).filter(file =>
        existsSync(file)
      );
      rules = ignore({ ignorecase: false, allowRelativePaths: true });
      rules.add(files.map(file => decodeText(readFileSync(file))).join('\n'));
      this.rules.set(folder, rules);
    }
    return rules;
  }
}
