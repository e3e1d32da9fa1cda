import { type Stats, statSync } from 'node:fs';

/** Most paths asked about do not exist, and this way of learning that is many times faster. */
export function statOrNull(file: string): Stats | null {
  try {
    return statSync(file, { throwIfNoEntry: false }) ?? null;
  } catch {
    return null;
  }
}
