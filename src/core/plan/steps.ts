import type { Notebook } from '../../contract/notebook';

/** The positions of the cells that run. */
export function runnableCells(notebook: Notebook): number[] {
  return notebook.cells.flatMap((cell, index) =>
    cell.cell_type === 'code' && cell.source.trim() && !cell.metadata.tags?.includes('skip')
      ? [index]
      : []
  );
}

/** Users count cells from 1, Markdown cells included, as JupyterLab's status bar does. */
export function describeCell(index: number, line: number | null = null): string {
  return `cell ${index + 1}${line === null ? '' : `, line ${line}`}`;
}
