import type { INotebookModel } from '@jupyterlab/notebook';
import type { IEditedCell } from '../../core/notebook/step-starts';
import { Model } from '../common/model';
import { type CellModel, tagsOf } from '../steps/cells';

/** Running or folding a cell changes these, and no plan depends on them. */
const PASSING_KEYS = ['execution', 'ExecuteTime', 'trusted', 'collapsed', 'scrolled', 'jupyter'];

export interface ISourceCell extends IEditedCell {
  id: string;
}

interface ISourceDocument {
  nbformat: 4;
  metadata: Record<string, unknown>;
  cells: ISourceCell[];
}

type SharedCell = CellModel['sharedModel'];

/**
 * The part of an open notebook that plans depend on: no outputs and no prose. A keystroke reads
 * one cell again, and any other change leaves the state as it was.
 */
export class NotebookSource extends Model<ISourceDocument> {
  private readonly known = new WeakMap<SharedCell, ISourceCell>();

  constructor(private readonly notebook: INotebookModel) {
    super({ nbformat: 4, metadata: {}, cells: [] });
    // These end with the notebook's model, which is also when this is dropped.
    notebook.cells.changed.connect(this.readCells, this);
    notebook.metadataChanged.connect(this.readMetadata, this);
    this.readMetadata();
    this.readCells();
  }

  private readMetadata(): void {
    const metadata = { ...this.notebook.metadata, widgets: undefined, language_info: undefined };
    if (JSON.stringify(metadata) !== JSON.stringify(this.state.metadata)) {
      this.update({ metadata });
    }
  }

  private readCells(): void {
    const cells = this.notebook.sharedModel.cells.map(cell => {
      if (!this.known.has(cell)) {
        this.known.set(cell, readCell(cell));
        cell.changed.connect(this.onCellChanged, this);
      }
      return this.known.get(cell)!;
    });
    this.update({ cells });
  }

  private onCellChanged(
    cell: SharedCell,
    { sourceChange, metadataChange }: { sourceChange?: unknown; metadataChange?: unknown }
  ): void {
    const now = sourceChange || metadataChange ? readCell(cell) : null;
    if (now && JSON.stringify(now) !== JSON.stringify(this.known.get(cell))) {
      this.known.set(cell, now);
      this.readCells();
    }
  }
}

function readCell(cell: SharedCell): ISourceCell {
  const id = cell.getId();
  if (cell.cell_type !== 'code') {
    return { id, cell_type: 'raw', source: '', metadata: {} };
  }
  const kept = Object.entries(cell.getMetadata() ?? {}).filter(
    ([key]) => !PASSING_KEYS.includes(key)
  );
  const metadata = { ...Object.fromEntries(kept), tags: tagsOf(cell) };
  return { id, cell_type: 'code', source: cell.getSource(), metadata };
}
