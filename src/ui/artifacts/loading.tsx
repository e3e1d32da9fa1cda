import { PathExt } from '@jupyterlab/coreutils';
import type { NotebookPanel } from '@jupyterlab/notebook';
import React from 'react';
import type { Item } from '../../contract/artifacts';
import { NOTEBOOK_OPTIONS_KEY } from '../../contract/notebook';
import { isVariable } from '../../core/lineage/items';
import { takeOverStart } from '../../core/notebook/edits';
import { readOptions } from '../../core/notebook/read';
import { startsAround, stepStarts } from '../../core/notebook/step-starts';
import { loadingCell } from '../../core/previews/loading';
import { showForm } from '../common/dialogs';
import { SelectField } from '../common/select-field';
import { goToCell } from '../pipeline/go-to-cell';
import { setNotebookOptions } from '../pipeline/notebook-options';
import type { Workbench } from '../shell/workbench';
import { applyEdit, editedCells } from '../steps/cells';
import { saveInto } from './saving';

const FOLDER = 'artifacts';

/** Insert a cell that loads it, below the active one. */
export async function loadIntoNotebook(
  workbench: Workbench,
  item: Item,
  file?: string
): Promise<void> {
  const panel = await currentNotebook(workbench);
  // A variable gets its own name back, so that the cells which used it work as they did.
  const fetched = await fetchBeside(
    workbench,
    panel,
    item,
    isVariable(item) ? [] : wordsIn(panel),
    file
  );
  if (fetched) {
    await show(workbench, panel, insert(panel, panel.content.activeCellIndex + 1, fetched.code));
  }
}

/** Make a cell that loads it the first of a step, and send its copy along with every run. */
export async function makeStepInput(
  workbench: Workbench,
  item: Item,
  given?: string,
  file?: string
): Promise<void> {
  const { trans } = workbench.lab;
  const panel = await currentNotebook(workbench);
  const { model } = panel.context;
  const { include } = readOptions(model.getMetadata(NOTEBOOK_OPTIONS_KEY));
  const names = [...new Set(stepStarts(editedCells(model)).map(({ name }) => name))];
  if (given !== undefined && !names.includes(given)) {
    throw new Error(
      trans.__('%1 has no step "%2"; choose one of its steps.', panel.title.label, given)
    );
  }
  const step = names.length ? (given ?? (await chooseStep(workbench, panel, names))) : undefined;
  const fetched =
    step !== null && (await fetchBeside(workbench, panel, item, wordsIn(panel), file));
  if (fetched) {
    const head = stepStarts(editedCells(model)).find(({ name }) => name === step)?.cell;
    const index = insert(panel, head ?? panel.content.activeCellIndex + 1, fetched.code);
    if (head !== undefined) {
      applyEdit(model, takeOverStart(editedCells(model), index), true);
    }
    setNotebookOptions(model, { include: [...new Set([...include, fetched.path])] });
    await show(workbench, panel, index);
  }
}

async function chooseStep(
  workbench: Workbench,
  panel: NotebookPanel,
  names: string[]
): Promise<string | null> {
  const { trans } = workbench.lab;
  const { own } = startsAround(editedCells(panel.context.model), panel.content.activeCellIndex);
  let chosen: string | null = null;
  await showForm(workbench, {
    title: trans.__("Use as a step's input"),
    accept: trans.__('Use'),
    initial: { step: own?.name ?? names[0] },
    focus: 'select',
    fields: ({ step }, change) => (
      <SelectField
        label={trans.__('Step of %1', panel.title.label)}
        help={trans.__(
          'A copy is saved beside the notebook and goes along with each run. The step gets a first cell that loads it.'
        )}
        value={step}
        onChange={name => change({ step: name })}
      >
        {names.map(name => (
          <option key={name}>{name}</option>
        ))}
      </SelectField>
    ),
    submit: async ({ step }) => void (chosen = step)
  });
  return chosen;
}

/** The one that was used last, else a new one. */
async function currentNotebook({ lab: { app, notebooks } }: Workbench): Promise<NotebookPanel> {
  const kernelName = app.serviceManager.kernelspecs.specs?.default;
  const panel: NotebookPanel =
    notebooks.currentWidget ?? (await app.commands.execute('notebook:create-new', { kernelName }));
  await panel.context.ready;
  return panel;
}

/** The cell reads a plain file, so it needs nothing of Slipway's, and works in a run as in the kernel. */
async function fetchBeside(
  workbench: Workbench,
  panel: NotebookPanel,
  item: Item,
  taken: string[],
  file?: string
) {
  const home = PathExt.dirname(panel.context.localPath);
  const ofRun = item.run?.isForeign ? item.run.id.slice(0, 8) : (item.run?.id ?? '');
  const pythonType = isVariable(item) ? item.type : null;
  const [saved, preview] = await Promise.all([
    saveInto(workbench, item, PathExt.join(home, FOLDER, ofRun), file),
    // It tells how a table is written. A folder has none.
    pythonType ? null : workbench.client.call('preview', { id: item.id, file }).catch(() => null)
  ]);
  if (saved === null) {
    return null;
  }
  if (panel.isDisposed) {
    throw new Error(
      workbench.lab.trans.__('The notebook was closed meanwhile; the file is at %1.', saved)
    );
  }
  const path = home ? saved.slice(home.length + 1) : saved;
  const name = pythonType ? item.name : PathExt.basename(saved);
  return { path, code: loadingCell({ path, name, pythonType, preview }, taken).code };
}

function wordsIn({ context }: NotebookPanel): string[] {
  const sources = editedCells(context.model).filter(({ cell_type }) => cell_type === 'code');
  const code = sources
    .map(({ source }) => source.replace(/"[^"\n]*"|'[^'\n]*'|#.*/g, ''))
    .join('\n');
  return [...new Set(code.match(/(?<![.\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*/gu))];
}

function insert({ context }: NotebookPanel, index: number, source: string): number {
  context.model.sharedModel.insertCell(index, {
    cell_type: 'code',
    source,
    metadata: { trusted: true }
  });
  return index;
}

function show({ lab }: Workbench, panel: NotebookPanel, index: number): Promise<void> {
  lab.app.shell.activateById(panel.id);
  const { id } = panel.context.model.sharedModel.cells[index];
  return goToCell(panel, { index, id });
}
