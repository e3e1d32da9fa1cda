import type { Notebook } from '../../contract/notebook';
import type { Warning } from '../../contract/outline';
import { JoinedNotebook, wasJoined } from '../plan/joined';
import { describeCell } from '../plan/steps';
import { pythonText } from '../text/python';
import type { IReference } from './references';

export interface IIncluded extends IReference {
  /** Null where it could not be read. */
  notebook: Notebook | null;
  /** The way to its folder and back, if that is not the document's. */
  detour: { there: string; back: string } | null;
}

/** An included notebook at its place in the joined one. */
export interface IPart extends IIncluded {
  /** The positions of its own cells. */
  cells: number[];
  /** The cells of ours that change to its folder, and back. */
  enter?: number;
  leave?: number;
}

export interface IComposition {
  /** The document's cells keep their positions, and those of the parts follow them. */
  notebook: Notebook;
  /** Positions as Run All meets them. */
  order: number[];
  parts: IPart[];
}

/** Put each included notebook at the cell that names it. */
export function compose(document: Notebook, included: IIncluded[]): IComposition {
  const joined = new JoinedNotebook(document);
  const parts = included.map((entry): IPart => {
    const { name, file, notebook, detour } = entry;
    if (!notebook) {
      return { ...entry, cells: [] };
    }
    joined.addTitle(name, file);
    const enter = detour ? joined.addCode(enterFolder(detour.there)) : undefined;
    const cells = notebook.cells.map(cell => joined.add(cell));
    const leave = detour ? joined.addCode(`_os.chdir(${pythonText(detour.back)})`) : undefined;
    return { ...entry, cells, enter, leave };
  });
  const after = new Map(parts.map(part => [part.cell, positionsOf(part)]));
  // An executed notebook still holds the copies from its own run.
  const order = document.cells.flatMap((cell, at) =>
    parts.length && wasJoined(cell) ? [] : [at, ...(after.get(at) ?? [])]
  );
  return { notebook: joined.notebook, order, parts };
}

export function positionsOf({ enter, cells, leave }: IPart): number[] {
  return [enter ?? [], cells, leave ?? []].flat();
}

/** Both folders stay importable, since values of either's classes may be used on the other side. */
function enterFolder(folder: string): string {
  return [
    'import os as _os, sys as _sys',
    '_sys.path.append(_os.getcwd())',
    `_os.chdir(${pythonText(folder)})`,
    '_sys.path.append(_os.getcwd())'
  ].join('\n');
}

/** Move a warning about a part's cell to the cell that names the part, and say which is meant. */
export function relocate(warning: Warning, parts: IPart[]): Warning {
  const message = warning.message.replace(/\bcell (\d+)/g, (whole, number: string) => {
    const part = parts.find(({ cells }) => cells.includes(Number(number) - 1));
    return part ? `${part.file}, ${describeCell(part.cells.indexOf(Number(number) - 1))}` : whole;
  });
  const part = parts.find(candidate => positionsOf(candidate).includes(warning.cell ?? -1));
  return { ...warning, message, ...(part && { cell: part.cell, line: undefined }) };
}
