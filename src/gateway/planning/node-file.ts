import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { Facts } from '../../contract/facts';
import type { Cell } from '../../contract/notebook';
import type { Node } from '../../core/elyra/file';
import { drawGraph } from '../../core/graph/graph';
import { kernelName } from '../../core/notebook/read';
import { scriptCell } from '../../core/plan/script-cell';
import { sha256 } from '../io/files';
import { type Analysers, DEFAULT_KERNEL, type IKernel, standInNote } from './analysers';
import { readNamedFile, readPythonNotebook } from './documents';
import type { IOutlineRequest } from './request';

const RUNS_A_FILE = /^execute-(notebook|python|r)-node$/;
const REPLACE = 'replace it with a notebook or a Python script, or remove it';

/** The notebook or script of one node of an Elyra pipeline. */
export interface INodeFile {
  /** As the node has it. */
  name: string;
  folder: string;
  kernel: IKernel;
  /** A notebook's own. */
  cells: Cell[];
  /** For a script, the code that runs it. */
  launcher: string | null;
  facts: Facts[];
  variables: string[];
  models: string[];
  notes: string[];
}

/** Fails with the reason why the node cannot run. */
export async function readNodeFile(
  node: Node,
  request: IOutlineRequest,
  analysers: Analysers
): Promise<INodeFile> {
  const name = fileOf(node);
  const { path: file, text } = await readNamedFile(request, name);
  const folder = path.dirname(file);
  if (/\.py$/i.test(name) || (node.op === 'execute-python-node' && !/\.ipynb$/i.test(name))) {
    const kernel = await analysers.require(DEFAULT_KERNEL);
    const facts = await kernel.analyser.facts([text]);
    const { line, message } = facts[0].syntaxError ?? {};
    const notes = message ? [`Syntax error${line ? ` in line ${line}` : ''}: ${message}.`] : [];
    const launcher = scriptCell(path.basename(file), sha256(text));
    return {
      name,
      folder,
      kernel,
      cells: [],
      launcher,
      facts,
      variables: [],
      models: [],
      notes
    };
  }

  const notebook = readPythonNotebook(text, name);
  const wanted = kernelName(notebook);
  const kernel = await analysers.orDefault(wanted);
  const cells = [...notebook.cells.keys()].filter(at => isCode(notebook.cells[at]));
  const facts = await kernel.analyser.facts(cells.map(at => notebook.cells[at].source));
  const { steps, warnings } = drawGraph(
    { prelude: [], segments: [{ name, head: null, cells, prev: [], metrics: [] }], warnings: [] },
    new Map(cells.map((cell, at) => [cell, facts[at]]))
  );
  const { variables, models } = steps[0];
  const notes = [...standInNote(wanted, kernel), ...warnings.map(({ message }) => message)];
  return {
    name,
    folder,
    kernel,
    cells: notebook.cells,
    launcher: null,
    facts,
    variables,
    models,
    notes
  };
}

/** Elyra runs the whole notebook, whatever its tags say. */
export function isCode({ cell_type, source }: Cell): boolean {
  return cell_type === 'code' && source.trim() !== '';
}

function fileOf({ type, op, app_data }: Node): string {
  const name = app_data.component_parameters.filename.replaceAll('\\', '/');
  const refuse = (message: string): never => {
    throw new SlipwayError('invalid', message);
  };
  if (type !== 'execution_node') {
    refuse(`It is of the type ${type || '""'}, which holds no code; ${REPLACE}.`);
  }
  if (!RUNS_A_FILE.test(op)) {
    refuse(
      `It is a component from one of Elyra's catalogs (${op || 'unnamed'}), whose code is not in the file; ${REPLACE}.`
    );
  }
  if (op === 'execute-r-node' || /\.r$/i.test(name)) {
    refuse(`It is an R script, and Slipway runs only Python; ${REPLACE}.`);
  }
  return name || refuse('It names no file; choose one in its properties, or remove it.');
}
