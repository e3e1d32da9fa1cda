import type { Notebook } from '../../contract/notebook';

const MOST_CHARACTERS = 2e6;
const MOST_OUTPUTS = 2000;
const FIX = 'save a copy of the notebook to have it all';

interface IOutput {
  text?: string;
}

/** For a page, which a flood of output would freeze. A cell keeps the end, and names what is missing. */
export function abridged(notebook: Notebook): Notebook {
  const cells = notebook.cells.map(cell =>
    Array.isArray(cell.outputs) ? { ...cell, outputs: endOf(cell.outputs) } : cell
  );
  return { ...notebook, cells };
}

function endOf(outputs: IOutput[]): object[] {
  const kept: IOutput[] = [];
  let room = MOST_CHARACTERS;
  for (const output of outputs.slice(-MOST_OUTPUTS).reverse()) {
    const { text = '' } = output;
    kept.push(text.length > room ? { ...output, text: text.slice(text.length - room) } : output);
    room -= text.length;
    if (room < 0) {
      break;
    }
  }
  if (room >= 0 && kept.length === outputs.length) {
    return outputs;
  }
  const data = { 'text/plain': `This cell's earlier output is too long to show; ${FIX}.` };
  return [{ output_type: 'display_data', data, metadata: {} }, ...kept.reverse()];
}
