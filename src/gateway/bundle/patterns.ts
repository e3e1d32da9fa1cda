import path from 'node:path';
import picomatch from 'picomatch';
import { inspect } from './disk';
import type { Selection } from './selection';

export const WILDCARD = /[*?[]/;

/** The existing paths under `base` that a pattern with `*` or `**` matches. */
export async function expand(
  selection: Selection,
  base: string,
  pattern: string
): Promise<string[]> {
  const [first, ...rest] = pattern.split('/').filter(Boolean);
  if (first === undefined) {
    return [base];
  }
  if (!WILDCARD.test(first)) {
    return expand(selection, path.join(base, first), rest.join('/'));
  }
  const entries = matching(first, await selection.entries(base));
  if (!rest.length) {
    return entries.map(name => path.join(base, name));
  }
  const found = first === '**' ? await expand(selection, base, rest.join('/')) : [];
  for (const entry of entries.map(name => path.join(base, name))) {
    // `**` does not follow links, as in Python, so a loop cannot trap it.
    const deeper = first === '**' && isRealFolder(entry);
    for (const match of await expand(selection, entry, deeper ? pattern : rest.join('/'))) {
      found.push(match);
    }
  }
  return found;
}

function isRealFolder(file: string): boolean {
  const status = inspect(file, false);
  return typeof status !== 'string' && status.isDirectory();
}

function matching(pattern: string, names: string[]): string[] {
  // Compiling a pattern is slow, and its plain ends rule out most names.
  const { start, end } = plainEnds(pattern);
  const candidates = names.filter(name => name.startsWith(start) && name.endsWith(end));
  if (candidates.length === 0) {
    return [];
  }
  const matches = picomatch(pattern, { nobrace: true, noextglob: true, nonegate: true });
  return candidates.filter(name => matches(name));
}

/** What any name that the pattern matches begins and ends with. */
export function plainEnds(pattern: string): { start: string; end: string } {
  return { start: /^[\w .-]*/.exec(pattern)![0], end: /\*([\w .-]*)$/.exec(pattern)?.[1] ?? '' };
}
