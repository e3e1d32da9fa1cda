import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

export type CellSpec =
  string | { source: string; tags?: string[]; type?: string; options?: object };

export function notebook(cells: CellSpec[], metadata: object = {}) {
  return {
    nbformat: 4,
    nbformat_minor: 5,
    metadata: {
      kernelspec: { name: 'python3', display_name: 'Python 3', language: 'python' },
      ...metadata
    },
    cells: cells.map((spec, index) => {
      const {
        source,
        tags,
        options,
        type = 'code'
      } = typeof spec === 'string' ? { source: spec, tags: undefined, options: undefined } : spec;
      const outputs = type === 'code' && { outputs: [], execution_count: null };
      return {
        id: `c${index}`,
        cell_type: type,
        source,
        metadata: { ...(tags && { tags }), ...(options && { slipway: options }) },
        ...outputs
      };
    })
  };
}

export const parameters = (source: string): CellSpec => ({ source, tags: ['parameters'] });

/** A cell that waits until the test creates this file, so that no test depends on timing. */
export const waitFor = (file: string) =>
  `import os, time\nwhile not os.path.exists(${JSON.stringify(file)}): time.sleep(0.05)`;

export type Files = Record<string, string | Buffer | object>;

export function writeFiles(folder: string, files: Files): string {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(
      file,
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content)
    );
  }
  return folder;
}

/** scripts/test.mjs gives each test run its own temporary folder, and removes it. */
export function temporaryFolder(files: Files = {}): string {
  return writeFiles(realpathSync(mkdtempSync(path.join(tmpdir(), 'case-'))), files);
}

/** A cell that starts a step. */
export function step(name: string, source: string, options?: object, ...tags: string[]): CellSpec {
  return { source, tags: [`step:${name}`, ...tags], options };
}
