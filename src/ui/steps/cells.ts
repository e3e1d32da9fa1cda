import type { INotebookModel, Notebook } from '@jupyterlab/notebook';
import type { Edit } from '../../core/notebook/edits';
import type { IEditedCell } from '../../core/notebook/step-starts';

export type CellWidget = Notebook['widgets'][number];
export type CellModel = CellWidget['model'];

interface IUndoManager {
  ignoreRemoteMapChanges: boolean;
  stopCapturing(): void;
}

/** A file may hold anything under this key. */
export function tagsOf(cell: CellModel['sharedModel']): string[] | undefined {
  const tags = cell.getMetadata('tags');
  return Array.isArray(tags) ? tags.filter(tag => typeof tag === 'string') : undefined;
}

export function editedCells({ sharedModel }: INotebookModel): IEditedCell[] {
  return sharedModel.cells.map(cell => ({
    cell_type: cell.cell_type as IEditedCell['cell_type'],
    source: cell.getSource(),
    metadata: { tags: tagsOf(cell), slipway: cell.getMetadata('slipway') }
  }));
}

/** Positions of the selected code cells. */
export function selectedCode(notebook: Notebook): number[] {
  return notebook.widgets.flatMap((cell, index) =>
    cell.model.type === 'code' && notebook.isSelectedOrActive(cell) ? [index] : []
  );
}

/** Make a change as one step of "Undo Cell Operation". Those made by `typing` may share a step. */
export function applyEdit({ sharedModel }: INotebookModel, edit: Edit, typing = false): void {
  const { undoManager } = sharedModel as { undoManager?: IUndoManager };
  if (undoManager) {
    // JupyterLab's Yjs takes a key that was removed and set again for a collaborator's change,
    // and then undoes only the rest of the step.
    undoManager.ignoreRemoteMapChanges = true;
  }
  // Yjs would otherwise join all that happens within half a second.
  const endUndoStep = () => typing || undoManager?.stopCapturing();
  endUndoStep();
  sharedModel.transact(() => {
    for (const [index, metadata] of edit) {
      const cell = sharedModel.cells[index];
      for (const [key, value] of Object.entries(metadata)) {
        if (value === undefined) {
          cell.deleteMetadata(key);
        } else {
          cell.setMetadata(key, value as Parameters<typeof cell.setMetadata>[1]);
        }
      }
    }
  }, true);
  endUndoStep();
}
