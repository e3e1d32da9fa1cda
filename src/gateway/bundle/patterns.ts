import { lstat } from 'node:fs/promises';
import path from 'node:path';
import picomatch from 'picomatch';
import type { Selection } from './selection';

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
  if (!/[*?[]/.test(first)) {
    return expand(selection, path.join(base, first), rest.join('/'));
  }
  const matches = picomatch(first, { nobrace: true, noextglob: true, nonegate: true });
  const entries = (await selection.entries(base)).filter(entry => matches(entry));
  const found = first === '**' && rest.length ? await expand(selection, base, rest.join('/')) : [];
  for (const entry of entries.map(name => path.join(base, name))) {
    // `**` does not follow links, as in Python, so a loop cannot trap it.
    const deeper = first === '**' && rest.length && (await lstat(entry)).isDirectory();
    for (const match of await expand(selection, entry, deeper ? pattern : rest.join('/'))) {
      found.push(match);
    }
  }
  return found;
}
