import type { Facts } from '../../contract/facts';
import type { Notebook } from '../../contract/notebook';
import type { Warning } from '../../contract/plan';

/** The positions of the cells that run. */
export function runnableCells(notebook: Notebook): number[] {
  return notebook.cells.flatMap((cell, index) =>
    cell.cell_type === 'code' && cell.source.trim() && !cell.metadata.tags?.includes('skip')
      ? [index]
      : []
  );
}

export function cellWarnings(notebook: Notebook, facts: Map<number, Facts>): Warning[] {
  const warnings: Warning[] = [];
  if (facts.size === 0) {
    warnings.push({ message: 'The notebook has no code to run.' });
  }
  if (notebook.cells.some(cell => cell.metadata.tags?.some(tag => /^(step|block):./.test(tag)))) {
    warnings.push({
      message: 'Step tags do not split the notebook: it runs as one step, in order.'
    });
  }
  for (const [cell, { syntaxError }] of facts) {
    if (syntaxError) {
      const where = describeCell(cell, syntaxError.line);
      warnings.push({ cell, message: `Syntax error in ${where}: ${syntaxError.message}.` });
    }
  }
  return warnings;
}

/** Users count cells from 1, Markdown cells included, as JupyterLab's status bar does. */
export function describeCell(index: number, line: number | null = null): string {
  return `cell ${index + 1}${line === null ? '' : `, line ${line}`}`;
}
