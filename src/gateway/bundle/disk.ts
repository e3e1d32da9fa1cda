import { readdirSync, type Stats, statSync } from 'node:fs';

/** Most paths asked about do not exist, and this way of learning that is many times faster. */
export function statOrNull(file: string): Stats | null {
  try {
    return statSync(file, { throwIfNoEntry: false }) ?? null;
  } catch {
    return null;
  }
}

/**
 * Rules out names by one listing of each folder. Nearly every string in a notebook could be a
 * path and nearly none is, so asking the disk about each would be most of the time of planning.
 */
export class Listings {
  private readonly stems = new Map<string, Set<string> | null>();

  /** False only if the folder holds nothing of this name, with any extension. */
  mayHold(folder: string, name: string): boolean {
    if (!this.stems.has(folder)) {
      this.stems.set(folder, stemsIn(folder));
    }
    return name.startsWith('.') || (this.stems.get(folder)?.has(stemOf(name)) ?? true);
  }
}

/** Null for a folder that cannot be listed, though it may be possible to enter it. */
function stemsIn(folder: string): Set<string> | null {
  try {
    return new Set(readdirSync(folder).map(stemOf));
  } catch {
    return null;
  }
}

/** Some file systems tell neither cases nor Unicode's forms apart. */
function stemOf(name: string): string {
  return name.split('.', 1)[0].toLowerCase().normalize();
}
