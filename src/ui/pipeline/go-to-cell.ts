import { NotebookPanel } from '@jupyterlab/notebook';
import type { CellPlace } from '../../contract/runs';
import type { ILab } from '../shell/lab';

/** Put the cursor in a cell, finding it by id, then by text, then by position. */
export async function goToCell(
  panel: NotebookPanel,
  place: Pick<CellPlace, 'index'> & Partial<CellPlace>
): Promise<void> {
  await panel.context.ready;
  await panel.revealed;
  const notebook = panel.content;
  const cells = notebook.widgets;
  const hasText = (index: number) => cells[index]?.model.sharedModel.getSource() === place.source;
  const [index = Math.min(place.index, cells.length - 1)] = [
    cells.findIndex(cell => cell.model.id === place.id),
    hasText(place.index) ? place.index : cells.findIndex((_, at) => hasText(at))
  ].filter(found => found >= 0);
  notebook.deselectAll();
  notebook.activeCellIndex = index;
  await notebook.scrollToItem(index, 'center').catch(() => undefined);
  const cell = cells[index];
  await cell.ready;
  cell.inputHidden = false;
  notebook.mode = 'edit';
  const { editor } = cell;
  if (editor && place.line) {
    const line = Math.min(place.line, editor.lineCount) - 1;
    editor.setCursorPosition({ line, column: editor.getLine(line)?.search(/\S|$/) ?? 0 });
  }
  editor?.focus();
}

/** Open a notebook at a cell that an earlier run had. */
export async function revealCell(
  { app, documents, notebooks, trans }: ILab,
  path: string,
  place: CellPlace
): Promise<void> {
  const holdsIt = ({ context }: NotebookPanel) =>
    context.model.sharedModel.cells.some(
      ({ id, source }) => id === place.id && source === place.source
    );
  const isPresent =
    documents.findWidget(path, 'Notebook') ??
    (await app.serviceManager.contents.get(path, { content: false }).catch(() => null));
  const notebook = isPresent ? path : notebooks.find(holdsIt)?.context.path;
  if (!notebook) {
    throw new Error(
      trans.__(
        '%1 was moved or deleted; open it where it is now, or see the cell in the executed notebook.',
        path
      )
    );
  }
  const panel = documents.openOrReveal(notebook, 'Notebook');
  if (panel instanceof NotebookPanel) {
    await panel.context.ready;
    const { cells } = panel.context.model.sharedModel;
    const isThere = cells.some(cell => cell.id === place.id || cell.source === place.source);
    if (!isThere && place.index >= cells.length) {
      throw new Error(
        trans.__('The cell was deleted or is in another notebook; the executed notebook shows it.')
      );
    }
    await goToCell(panel, place);
  }
}
