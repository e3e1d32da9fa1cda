import type { Notebook } from '../../contract/notebook';
import { notebookName } from '../format';

const TAG = 'notebook:';

/** A cell that stands for another notebook. */
export interface IReference {
  cell: number;
  name: string;
  /** As written, relative to the notebook. Empty where the cell names none. */
  file: string;
}

export function findReferences({ cells }: Notebook): IReference[] {
  return cells.flatMap(({ cell_type, metadata: { tags, notebook_path: path } }, cell) => {
    const tag = tags?.find(candidate => candidate.startsWith(TAG));
    if (!tag || cell_type !== 'code' || tags?.includes('skip')) {
      return [];
    }
    const file = typeof path === 'string' ? path.trim().replaceAll('\\', '/') : '';
    // A semicolon would list two steps.
    const name = (tag.slice(TAG.length).trim() || notebookName(file)).replaceAll(';', '_');
    return name ? { cell, name, file } : [];
  });
}
