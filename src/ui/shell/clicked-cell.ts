import type { ILab } from './lab';

/**
 * A cell's menu items act on the active cell. JupyterLab makes a cell that at a right-click on its
 * prompt or output, but not on its code, where they would then change another cell.
 */
export function activateRightClickedCells({ notebooks }: ILab): void {
  const activate = ({ target, shiftKey }: MouseEvent) => {
    const holdsTarget = ({ node }: { node: Node }) => node.contains(target as Node);
    const notebook = notebooks.find(holdsTarget)?.content;
    const index = notebook?.widgets.findIndex(holdsTarget) ?? -1;
    if (
      notebook &&
      index >= 0 &&
      !shiftKey &&
      !notebook.isSelectedOrActive(notebook.widgets[index])
    ) {
      notebook.deselectAll();
      notebook.activeCellIndex = index;
    }
  };
  document.addEventListener('contextmenu', activate, true);
}
