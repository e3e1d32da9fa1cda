import type { Facts } from '../../contract/facts';
import type { Mention } from './mentions';

/** analysis/paths.py writes a variable's name between two NULs, which no path holds. */
const VARIABLE = /\0([^\0]*)\0/;
const MOST_SPELLINGS = 20;
const DEEPEST = 8;

/**
 * What variables may hold, over all cells and modules. Scopes and order are ignored: a wrong
 * guess only names a file that does not exist, or bundles one too many.
 */
export class Variables {
  private readonly values = new Map<string, Set<string>>();

  /** `environment` gives the value of `$NAME`, as the analysis calls an environment variable. */
  constructor(private readonly environment?: (name: string) => string | undefined) {}

  learn(bindings: Facts['bindings']): void {
    for (const { name, text } of bindings) {
      // As in `name += "x"`, which says nothing of where the text begins.
      if (!text.includes(`\0${name}\0`)) {
        this.values.set(name, (this.values.get(name) ?? new Set()).add(text));
      }
    }
  }

  /** The mention with its variables filled in, in each way that they could be. */
  spellings({ text, use }: Mention): Mention[] {
    const found: Mention[] = [];
    const fill = (partial: string, depth: number, isAnchored: boolean): void => {
      const match = VARIABLE.exec(partial);
      if (!match) {
        // Listing a folder that nothing names must not mean listing the notebook's own.
        found.push({ text: partial, use: use === 'listed' && !isAnchored ? 'named' : use });
        return;
      }
      const using = (value: string) => partial.replace(match[0], () => value);
      fill(using('*'), depth, isAnchored && match.index > 0);
      for (const value of depth < DEEPEST ? this.valuesOf(match[1]) : []) {
        if (found.length >= MOST_SPELLINGS) {
          break;
        }
        fill(using(value), depth + 1, isAnchored && !(match.index === 0 && value.startsWith('*/')));
      }
    };
    fill(text, 0, true);
    return found;
  }

  private valuesOf(name: string): string[] {
    const inherited = name.startsWith('$') && this.environment?.(name.slice(1));
    return [...(inherited ? [inherited] : []), ...(this.values.get(name) ?? [])];
  }
}

export function hasVariable(text: string): boolean {
  return text.includes('\0');
}

/** As a shell or `expandvars` reads `$DATA/x.csv`. */
export function withEnvironment(text: string): string {
  return text.replace(/^\$(?:(\w+)|\{(\w+)\})(?=\/|$)/, '\0$$$1$2\0');
}

export function fillVariable(text: string, name: string, value: string): string {
  return text.replaceAll(`\0${name}\0`, () => value);
}
