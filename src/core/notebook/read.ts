import * as z from 'zod';
import { parseOrRefuse, SlipwayError } from '../../contract/errors';
import { LIMITS, pastLimit } from '../../contract/limits';
import {
  type Cell,
  type Notebook,
  NOTEBOOK_OPTIONS_KEY,
  NOTEBOOK_OPTIONS_VERSION,
  NotebookOptions
} from '../../contract/notebook';
import { fieldsOf, listIn } from '../fields';
import { checkJson, notJson, RESTORE } from '../text/json';
import { withoutLongOutputs } from './long-outputs';

// By hand: zod would keep an issue for each wrong line, and there may be millions.
const Source = z
  .custom<string | string[]>(
    value => (Array.isArray(value) ? value : [value]).every(line => typeof line === 'string'),
    'expected text, or lines of text'
  )
  .nullish();
const Metadata = z.record(z.string(), z.unknown()).nullish();
const SavedCell = z.object({
  id: z.unknown().optional(),
  cell_type: z.enum(['code', 'markdown', 'raw', 'heading', 'html', 'plaintext']),
  source: Source,
  input: Source,
  level: z.int().min(1).max(6).optional(),
  metadata: Metadata,
  attachments: Metadata
});
type SavedCell = z.infer<typeof SavedCell>;

const SavedNotebook = z.object({
  nbformat: z.union([z.number(), z.string().transform(Number)]).nullish(),
  metadata: Metadata,
  cells: z.array(SavedCell).optional(),
  worksheets: z.array(z.object({ cells: z.array(SavedCell) })).optional()
});

/** Read a notebook of any nbformat from 2 on, as text or parsed JSON, and drop its outputs. */
export function readNotebook(content: unknown, path: string): Notebook {
  const parsed = typeof content === 'string' ? parseText(content, path) : content;
  if (countCells(parsed) > LIMITS.cells) {
    throw pastLimit(path, LIMITS.cells, 'cells', 'split it into several notebooks');
  }
  const saved = parseOrRefuse(
    SavedNotebook,
    parsed,
    fault => `${path} is not a valid notebook (${fault}); ${RESTORE}.`
  );
  const cells = saved.cells ?? saved.worksheets?.flatMap(sheet => sheet.cells);
  if (!cells) {
    throw new SlipwayError('invalid', `${path} is not a notebook (it has no cells); ${RESTORE}.`);
  }
  if ((saved.nbformat ?? 4) > 4) {
    throw new SlipwayError(
      'invalid',
      `${path} is in nbformat ${saved.nbformat}, which is newer than Slipway knows; save it as nbformat 4.`
    );
  }
  const ids = new Set<string>();
  const read = cells.map((cell, index) =>
    readCell(cell, uniqueId(cell.id, index, ids), !saved.cells)
  );
  read.forEach(({ cell_type, source }, index) => {
    if (cell_type === 'code') {
      checkCode(source, `Cell ${index + 1} of ${path}`);
    }
  });
  return {
    nbformat: 4,
    nbformat_minor: 5,
    metadata: without(saved.metadata, ['widgets', 'signature', 'name', 'orig_nbformat']),
    cells: read
  };
}

/** Python needs some hundred times a source's size to parse it. */
function checkCode(source: string, subject: string): void {
  if (source.length > LIMITS.cellCharacters) {
    throw pastLimit(subject, LIMITS.cellCharacters, 'characters', 'move its data into a file');
  }
}

/** Before anything is known of its shape. An empty worksheet counts as one. */
function countCells(saved: unknown): number {
  const listAt = (holder: unknown, key: string) => listIn(fieldsOf(holder)[key]);
  return listAt(saved, 'worksheets').reduce<number>(
    (sum, sheet) => sum + (listAt(sheet, 'cells').length || 1),
    listAt(saved, 'cells').length
  );
}

function parseText(text: string, path: string): unknown {
  if (!text.trim()) {
    throw new SlipwayError('invalid', `${path} is empty; save it from JupyterLab or ${RESTORE}.`);
  }
  checkJson(text, path, LIMITS.notebookValues, 'clear its outputs');
  try {
    return parseLightly(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    if (!/\.ipynb$/i.test(path)) {
      throw new SlipwayError('invalid', `${path} is not a notebook; name an .ipynb file.`);
    }
    throw notJson(text, path, error);
  }
}

function parseLightly(json: string): unknown {
  try {
    return JSON.parse(withoutLongOutputs(json));
  } catch {
    return JSON.parse(json); // for the fault's true place
  }
}

function uniqueId(saved: unknown, index: number, taken: Set<string>): string {
  let id = typeof saved === 'string' && /^[\w-]{1,64}$/.test(saved) ? saved : `cell-${index + 1}`;
  for (let copy = 1; taken.has(id); copy += 1) {
    id = `cell-${index + 1}-${copy}`;
  }
  taken.add(id);
  return id;
}

function readCell(cell: SavedCell, id: string, isOld: boolean): Cell {
  const lines = cell.source ?? cell.input ?? '';
  // The oldest files split a source into lines without keeping their ends.
  const lacksEnds = isOld && Array.isArray(lines) && !/[\r\n]$/.test(lines[0] ?? '');
  const source = [lines]
    .flat()
    .join(lacksEnds ? '\n' : '')
    .replace(/\r\n?/g, '\n');
  const metadata: Cell['metadata'] = without(cell.metadata, ['tags', 'execution', 'trusted']);
  if (Array.isArray(cell.metadata?.tags)) {
    metadata.tags = [...new Set(cell.metadata.tags.filter(tag => typeof tag === 'string'))];
  }
  switch (cell.cell_type) {
    case 'code':
      return { id, cell_type: 'code', source, metadata, execution_count: null, outputs: [] };
    case 'heading':
      return {
        id,
        cell_type: 'markdown',
        source: `${'#'.repeat(cell.level ?? 1)} ${source}`,
        metadata
      };
    case 'markdown':
      return {
        id,
        cell_type: 'markdown',
        source,
        metadata,
        ...(cell.attachments && { attachments: cell.attachments })
      };
    default:
      return { id, cell_type: 'raw', source, metadata };
  }
}

function without(record: Record<string, unknown> | null | undefined, keys: string[]) {
  return Object.fromEntries(Object.entries(record ?? {}).filter(([key]) => !keys.includes(key)));
}

export function kernelName(notebook: Notebook): string {
  const { name } = fieldsOf(notebook.metadata.kernelspec);
  return typeof name === 'string' && name ? name : 'python3';
}

export function readOptions(saved: unknown): NotebookOptions {
  const { version } = fieldsOf(saved);
  if (typeof version === 'number' && version > NOTEBOOK_OPTIONS_VERSION) {
    throw new SlipwayError(
      'invalid',
      "This notebook's Slipway settings come from a newer version; upgrade jupyterlab-slipway."
    );
  }
  return parseOrRefuse(
    NotebookOptions,
    saved ?? {},
    fault =>
      `The notebook's metadata.${NOTEBOOK_OPTIONS_KEY} is not valid (${fault}); correct or remove it.`
  );
}
