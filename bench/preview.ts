import { randomBytes } from 'node:crypto';
import { appendFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { temporaryFolder } from '../tests/support/notebooks';
import { previewFile, tableOf, writeParquet } from '../tests/support/previews';

const SIZE = 2 ** 31;
const MOST_BYTES = 16e6;
const BLOCK_BYTES = 2 ** 23;

/** A block of random rows, over and over. */
function writeCsv(
  file: string,
  columns: number,
  encode: (text: string) => Buffer,
  mark = ''
): void {
  const line = (cell: (at: number) => string) =>
    `${Array.from({ length: columns }, (_, at) => cell(at)).join(',')}\n`;
  let text = '';
  while (text.length < BLOCK_BYTES) {
    const random = randomBytes(4 * columns);
    text += line(at => `${random.readUInt32LE(4 * at) / 1e4}`);
  }
  appendFileSync(file, encode(mark + line(at => `c${at}`)));
  for (const block = encode(text); statSync(file).size < SIZE;) {
    appendFileSync(file, block);
  }
}

const parquet = (layout: string) => (file: string) => writeParquet('huge', file, layout);

const FILES: [string, string, (file: string) => void][] = [
  ['CSV, 20 columns', 'csv', file => writeCsv(file, 20, Buffer.from)],
  ['CSV, 10,000 columns', 'csv', file => writeCsv(file, 10_000, Buffer.from)],
  ['CSV, UTF-16', 'csv', file => writeCsv(file, 20, it => Buffer.from(it, 'utf16le'), '\ufeff')],
  ['CSV, gzip', 'csv.gz', file => writeCsv(file, 20, gzipSync)],
  ['Parquet, 20 columns, 13 row groups', 'parquet', parquet('usual')],
  ['Parquet, 40 columns, one row group', 'parquet', parquet('one-group')],
  ['Parquet, 16 columns of one page each', 'parquet', parquet('one-page')],
  ['Parquet, 1,000 columns, zstd', 'parquet', parquet('wide-zstd')],
  ['Parquet, 10,000 columns, 40 row groups', 'parquet', parquet('long-footer')],
  ['Parquet, lists of 768 floats', 'parquet', parquet('embeddings')],
  ['Parquet, values of 200 kB', 'parquet', parquet('images')]
];

async function main(): Promise<void> {
  console.log(`\nWhat a preview reads (target: under ${MOST_BYTES / 1e6} MB)`);
  const folder = temporaryFolder();
  for (const [title, extension, write] of FILES) {
    const file = path.join(folder, `table.${extension}`);
    try {
      write(file);
      const began = performance.now();
      const { preview, read, requests } = await previewFile(file);
      const { rows, columns } = tableOf(preview);
      const figures = [
        `${(statSync(file).size / 2 ** 30).toFixed(2)} GiB`,
        `${(read / 1e6).toFixed(2)} MB`,
        `${requests} reads`,
        `${Math.round(performance.now() - began)} ms`,
        `${rows.length} × ${columns.length}`,
        read < MOST_BYTES && rows.length ? 'met' : 'MISSED'
      ];
      console.log(`  ${title.padEnd(40)}${figures.map(it => it.padStart(12)).join('')}`);
    } finally {
      rmSync(file, { force: true });
    }
  }
}

void main();
