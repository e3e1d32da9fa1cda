import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import path from 'node:path';
import { ArtifactPreview, type Table } from '../../src/contract/previews';
import { previewOf } from '../../src/gateway/previews/preview';
import type { IPreviewSubject } from '../../src/gateway/previews/subject';
import { PYTHON, REPOSITORY } from './project';

const LIBRARIES =
  'duckdb fastparquet lightgbm pandas polars pyarrow pytest scikit-learn xgboost-cpu';
const BARE = { pythonType: null, pipelinesType: null, bytes: null, summary: null, metadata: {} };

/** As the browser gets it. */
export async function preview(
  name: string,
  content: string | Buffer | null,
  rest: Partial<IPreviewSubject> = {}
): Promise<ArtifactPreview> {
  const data = content === null ? null : Buffer.from(content);
  const bytes = data && {
    size: data.length,
    read: async (start: number, end: number) => data.subarray(start, end)
  };
  const made = await previewOf({ ...BARE, name, bytes, ...rest });
  return ArtifactPreview.parse(JSON.parse(JSON.stringify(made)));
}

/** With the bytes that it read, and in how many requests. */
export async function previewFile(file: string) {
  const handle = await open(file);
  const cost = { read: 0, requests: 0 };
  const read = async (start: number, end: number) => {
    cost.read += end - start;
    cost.requests += 1;
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(end - start), { position: start });
    return buffer.subarray(0, bytesRead);
  };
  try {
    const bytes = { size: (await handle.stat()).size, read };
    return { preview: await preview(path.basename(file), null, { bytes }), ...cost };
  } finally {
    await handle.close();
  }
}

export function tableOf(made: ArtifactPreview): Table {
  if (made.kind !== 'table') {
    throw new Error(`not a table: ${JSON.stringify(made).slice(0, 300)}`);
  }
  return made.table;
}

/** Row `n` of the table that `counting` in parquet_files.py writes. */
export function countingRow(n: number): (string | null)[] {
  const list = Array.from({ length: n % 4 }, (_, at) => n + at);
  return [
    `${n}`,
    n % 7 === 3 ? null : `${n}.5`,
    `word ${(n * n) % 1009}`,
    `${n % 2 === 1}`,
    n % 5 === 4 ? null : `[${list.join(', ')}]`
  ];
}

/** A Python with the libraries of tables and boosted trees, which the usual tests do without. */
export function tablesPython(): string {
  const environment = process.env.SLIPWAY_TEST_TABLES ?? path.join(REPOSITORY, '.cache', 'tables');
  const bin = (name: string) => path.join(environment, 'bin', name);
  if (!existsSync(bin('pytest'))) {
    execFileSync(PYTHON, ['-m', 'venv', environment]);
    const quietly = ['--quiet', '--disable-pip-version-check'];
    execFileSync(bin('pip'), ['install', ...quietly, ...LIBRARIES.split(' ')]);
  }
  return bin('python');
}

export function writeParquet(...args: string[]): void {
  execFileSync(tablesPython(), [path.join(REPOSITORY, 'tests/support/parquet_files.py'), ...args]);
}
