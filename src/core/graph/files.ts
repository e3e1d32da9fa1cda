import type { Variables } from '../bundle/variables';

/** Only so many are compared with each path, to keep planning linear. The runner checks the rest. */
const MOST_COMPARED = 100;

/** Which steps touch which paths. A `*` in a path stands for anything. */
export class PathUses {
  private readonly exact = new Map<string, number>();
  private readonly recent: { path: string; step: number }[] = [];

  add(path: string, step: number): void {
    this.exact.set(path, step);
    const same = this.recent.findIndex(use => use.path === path && use.step === step);
    if (same < 0 && this.recent.push({ path, step }) > MOST_COMPARED) {
      this.recent.shift();
    }
  }

  exactly(path: string): { path: string; step: number }[] {
    const step = this.exact.get(path);
    return step === undefined ? [] : [{ path, step }];
  }

  /** The last use of each folder that the path lies in. */
  above(path: string): { path: string; step: number }[] {
    return [...path.matchAll(/(?<=.)\//g)].flatMap(({ index }) =>
      this.exactly(path.slice(0, index))
    );
  }

  /** The uses that may concern the same file, each with the more telling of the two spellings. */
  overlapping(path: string): { path: string; step: number }[] {
    const others = this.recent.filter(
      use => use.path !== path && (covers(use.path, path) || covers(path, use.path))
    );
    return [
      ...this.exactly(path),
      ...others.map(use => (use.path.includes('*') ? { ...use, path } : use))
    ];
  }
}

/** Whether `path` may be what the pattern names, or lie in it. */
function covers(pattern: string, path: string): boolean {
  const star = pattern.indexOf('*');
  if (star < 0) {
    const isWhole = path.length === pattern.length || path[pattern.length] === '/';
    return pattern === '.' || (isWhole && path.startsWith(pattern));
  }
  const end = pattern.slice(pattern.lastIndexOf('*') + 1);
  return (
    path.startsWith(pattern.slice(0, star)) && (path.endsWith(end) || path.includes(`${end}/`))
  );
}

/** The paths that a spelling may stand for: the known ones if there are any. */
export function pathsOf(text: string, variables: Variables): string[] {
  const all = variables.spellings({ text, use: 'named' }).map(spelling => spelling.text);
  const unknowns = (path: string) => path.split('*').length;
  const fewest = Math.min(...all.map(unknowns));
  return all
    .filter(path => unknowns(path) === fewest && !path.includes('://'))
    .map(
      path => path.replace(/\*+/g, '*').replace(/(^|(?<=\/))(\.\/)+|(?<=^\/|[^/])\/+$/g, '') || '.'
    );
}
