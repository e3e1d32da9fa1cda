import type { SchemaTree } from 'hyparquet';
import { listed } from '../../../core/format';
import type { PreviewDraft } from '../../../core/previews/draft';
import { bounded, MOST_COLUMNS, MOST_ROWS, rowsFor } from '../../../core/previews/limits';
import { MIB, MOST_READ, type Reader } from '../content';
import { causeOf, Unreadable } from '../unreadable';
import { TooLarge } from './encodings';
import { type IChunk, readFooter } from './footer';
import { ChunkReader, type ILeaf, type ILeafRows } from './pages';
import { columnOf, leavesOf, valuesOf } from './shape';

const MOST_LEAVES = 2 * MOST_COLUMNS;
const READS_AT_ONCE = 8;
/** For one leaf. The least holds a whole page of the usual size. */
const [LEAST_ALLOWANCE, MOST_ALLOWANCE] = [1.25 * MIB, 4 * MIB];

/** Its values, or why there are none. */
type Outcome = (string | null)[] | Error;

/** As many of the wanted rows as the allowance covers. */
async function readLeaf(reader: ChunkReader, wanted: number): Promise<ILeafRows | Error> {
  for (let rows = wanted; ; rows = Math.ceil(rows / 3)) {
    try {
      return await reader.rows(rows);
    } catch (error) {
      if (!(error instanceof TooLarge) || rows === 1) {
        return error as Error;
      }
    }
  }
}

/** The leaves from the left, until too little is left to read another. */
async function readLeaves(file: Reader, leaves: ILeaf[], chunks: IChunk[], wanted: number) {
  const span = [chunks[0].start, chunks[leaves.length - 1].end];
  if (span[0] < span[1] && span[1] - span[0] < Math.min(MIB, MOST_READ - file.spent)) {
    await file.read(span[0], span[1]);
  }
  const found: (ILeafRows | Error)[] = [];
  while (found.length < leaves.length && MOST_READ - file.spent >= LEAST_ALLOWANCE) {
    const left = MOST_READ - file.spent;
    const count = Math.min(Math.floor(left / LEAST_ALLOWANCE), READS_AT_ONCE);
    const batch = leaves.slice(found.length, found.length + count);
    const allowance = Math.min(Math.floor(left / batch.length), MOST_ALLOWANCE);
    const readers = batch.map(
      (leaf, at) => new ChunkReader(file, chunks[found.length + at], leaf, allowance)
    );
    found.push(...(await Promise.all(readers.map(reader => readLeaf(reader, wanted)))));
    if (file.failure) {
      throw file.failure.error;
    }
  }
  return found;
}

/** The columns that were reached in a row group, from the left. */
async function readGroup(file: Reader, nodes: SchemaTree[], chunks: IChunk[], wanted: number) {
  const leaves = nodes.flatMap(node => leavesOf(node));
  if (chunks.length < leaves.length) {
    throw new Unreadable('a row group lacks some columns');
  }
  const found = await readLeaves(file, leaves, chunks, wanted);
  const isExhausted = found.every(
    (leaf, at) => leaf instanceof Error || leaf.definitions.length === chunks[at].valueCount
  );
  const outcomes: Outcome[] = [];
  for (const node of nodes) {
    const count = leavesOf(node).length;
    const own = found.splice(0, count);
    if (own.length < count) {
      break;
    }
    try {
      const rows = own as ILeafRows[];
      const fault = own.find(it => it instanceof Error);
      outcomes.push(fault ?? valuesOf(node, rows, Math.min(...rows.map(it => it.rows))));
    } catch {
      outcomes.push(new Unreadable('its values are damaged'));
    }
  }
  return { outcomes, isExhausted };
}

function firstColumns(schema: SchemaTree): SchemaTree[] {
  let leaves = 0;
  return schema.children
    .slice(0, MOST_COLUMNS)
    .filter(node => (leaves += leavesOf(node).length) <= MOST_LEAVES);
}

function notesOn(nodes: SchemaTree[], outcomes: Outcome[]): string[] {
  const names = new Map<string, string[]>();
  outcomes.forEach((outcome, at) => {
    if (outcome instanceof Error) {
      const cause =
        outcome instanceof TooLarge ? 'its first value takes too much reading' : causeOf(outcome);
      names.set(cause, [...(names.get(cause) ?? []), nodes[at].element.name]);
    }
  });
  return [...names].map(([cause, columns]) => `Left out, because ${cause}: ${listed(columns)}.`);
}

export async function parquetPreview(file: Reader): Promise<PreviewDraft> {
  const format = 'parquet';
  const footer = await readFooter(file, MOST_LEAVES, MOST_ROWS);
  if (!footer) {
    return {
      kind: 'none',
      format,
      reason: 'It has too many columns for a preview; load it into a notebook.'
    };
  }
  const { schema, rowCount } = footer;
  const nodes = firstColumns(schema);
  const wanted = rowsFor(nodes.length);
  const groups = footer.groups.filter(chunks => nodes.length && chunks[0]?.valueCount > 0);
  // The first group decides which columns are shown.
  let first: Outcome[] = nodes.map(() => []);
  let shown = nodes.map((_, at) => at);
  const rows: (string | null)[][] = [];
  for (const chunks of groups) {
    const reached = nodes.slice(0, first.length);
    const { outcomes, isExhausted } = await readGroup(file, reached, chunks, wanted - rows.length);
    if (chunks === groups[0]) {
      first = outcomes;
      shown = shown.filter(at => Array.isArray(outcomes[at]));
    }
    const columns = shown.map(at => outcomes[at]).filter(it => Array.isArray(it));
    if (!shown.length || columns.length < shown.length) {
      break;
    }
    const count = Math.min(...columns.map(({ length }) => length));
    rows.push(...Array.from({ length: count }, (_, row) => columns.map(values => values[row])));
    if (!isExhausted || rows.length >= wanted) {
      break;
    }
  }
  const fault = first.find(it => it instanceof Error && !(it instanceof TooLarge));
  if (!shown.length && fault) {
    throw fault;
  }
  const notes = notesOn(nodes, first);
  if (first.length < nodes.length) {
    notes.push('Further columns would take more reading than a preview may do.');
  }
  const columns = shown.map(at => columnOf(nodes[at]));
  const table = bounded({ columns, rows, rowCount, columnCount: schema.children.length });
  return { kind: 'table', format, table, dialect: null, notes };
}
