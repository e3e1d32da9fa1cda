import { readFile, stat } from 'node:fs/promises';
import { NOTEBOOK_OPTIONS_KEY } from '../../contract/notebook';
import type { ScheduleFacts } from '../../contract/schedules';
import { isFields } from '../../core/fields';
import { readNotebook } from '../../core/notebook/read';
import { decodeText, sha256 } from '../io/files';
import { isInside, portableRelative } from '../io/paths';

const MOST_KNOWN = 200;

/** Changes with the code and its settings, and not with outputs or prose. */
export async function fingerprint(file: string, live?: unknown): Promise<string> {
  if (!/\.ipynb$/i.test(file)) {
    return sha256(await readFile(file));
  }
  const { cells, metadata } = readNotebook(live ?? decodeText(await readFile(file)), file);
  const code = cells
    .filter(cell => cell.cell_type === 'code' && cell.source.trim())
    .map(cell => [cell.source, cell.metadata.tags ?? [], cell.metadata[NOTEBOOK_OPTIONS_KEY]]);
  // Saving sorts the keys.
  const sorted = (_: string, value: unknown) =>
    isFields(value) ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : value;
  return sha256(JSON.stringify([code, metadata[NOTEBOOK_OPTIONS_KEY]], sorted));
}

/** Looks at the notebooks that schedules were made from. Each saved version is read once. */
export class Sources {
  private readonly known = new Map<string, Promise<string | null>>();

  constructor(private readonly root: string) {}

  async describe(facts: ScheduleFacts): Promise<{ path: string | null; isOutdated: boolean }> {
    const { source, updated } = facts;
    const saved = isInside(this.root, source) ? await stat(source).catch(() => null) : null;
    if (!saved) {
      return { path: null, isOutdated: false };
    }
    // An older file may differ too, where the schedule was made from unsaved changes.
    const now = saved.mtimeMs > updated && (await this.read(source, saved.mtimeMs));
    return {
      path: portableRelative(this.root, source),
      isOutdated: Boolean(now) && now !== facts.fingerprint
    };
  }

  private read(file: string, version: number): Promise<string | null> {
    const key = `${version} ${file}`;
    if (!this.known.has(key)) {
      if (this.known.size >= MOST_KNOWN) {
        this.known.clear();
      }
      this.known.set(
        key,
        fingerprint(file).catch(() => null)
      );
    }
    return this.known.get(key)!;
  }
}
