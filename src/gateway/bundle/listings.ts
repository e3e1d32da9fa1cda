import { readdirSync } from 'node:fs';
import { plainEnds, WILDCARD } from './patterns';

/** What a folder must hold for a path from there to exist. Null where the folder cannot say. */
export type Probe = { stem: string } | { start: string; end: string } | null;

export function probeFor(path: string): Probe {
  const [first] = path.split('/', 1);
  if (first === '.' || first === '..' || path.includes('../')) {
    return null;
  }
  return WILDCARD.test(first) ? plainEnds(fold(first)) : { stem: stemOf(fold(first)) };
}

/**
 * Rules out paths by one listing of each folder. Nearly every string in a notebook could be a
 * path and nearly none is, so asking the disk about each would be most of the time of planning.
 */
export class Listings {
  private readonly known = new Map<string, Listing>();

  of(folder: string): Listing {
    const listing = this.known.get(folder) ?? new Listing(folder);
    this.known.set(folder, listing);
    return listing;
  }
}

class Listing {
  private readonly names: string[] | null;
  private readonly stems: Set<string>;

  constructor(folder: string) {
    try {
      this.names = readdirSync(folder).map(fold);
    } catch {
      this.names = null; // it may still be possible to enter it
    }
    this.stems = new Set(this.names?.map(stemOf));
  }

  mayHold(probe: Probe): boolean {
    if (!probe || !this.names) {
      return true;
    }
    return 'stem' in probe
      ? this.stems.has(probe.stem)
      : this.names.some(name => name.startsWith(probe.start) && name.endsWith(probe.end));
  }
}

/** Some file systems tell neither cases nor Unicode's forms apart. */
function fold(name: string): string {
  return name.toLowerCase().normalize();
}

/** A module's name lacks its file's extension. */
function stemOf(name: string): string {
  return name.split('.', 1)[0];
}
