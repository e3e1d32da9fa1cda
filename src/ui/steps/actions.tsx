import { Notification } from '@jupyterlab/apputils';
import type { NotebookPanel } from '@jupyterlab/notebook';
import React from 'react';
import * as edits from '../../core/notebook/edits';
import { stepsAtHeadings } from '../../core/notebook/headings';
import {
  codeCellFrom,
  isStepName,
  namedCells,
  startsAround,
  stepStarts
} from '../../core/notebook/step-starts';
import { readTags, toStepName } from '../../core/notebook/tags';
import { TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import type { Workbench } from '../shell/workbench';
import { applyEdit, editedCells, selectedCode } from './cells';

const NOTICE_MS = 6000;

interface INaming {
  title: string;
  accept: string;
  proposed: string;
  /** From the command's arguments; then nothing is asked. */
  given: string | undefined;
  /** The name that the step has now. */
  own?: string;
  apply(name: string): void;
}

export async function startStep(
  workbench: Workbench,
  { content, context: { model } }: NotebookPanel,
  given?: string
): Promise<void> {
  const { trans } = workbench.lab;
  const cells = editedCells(model);
  const index = codeCellFrom(cells, content.activeCellIndex);
  if (index === undefined) {
    return;
  }
  if (readTags(cells[index].metadata.tags).group) {
    throw new Error(
      trans.__(
        "This cell holds Kale's imports, functions, parameters or metrics, which belong to no one step; start the step at another cell."
      )
    );
  }
  const cell = model.sharedModel.cells[index];
  await nameStep(workbench, model, {
    title: trans.__('Start a step here'),
    accept: trans.__('Start step'),
    proposed: edits.proposeName(cells, index),
    given,
    apply(name) {
      // A collaborator may have moved or removed it while the dialog was open.
      const now = model.sharedModel.cells.indexOf(cell);
      if (now >= 0) {
        applyEdit(model, edits.startStep(editedCells(model), now, name));
      }
    }
  });
}

export async function renameStep(
  workbench: Workbench,
  { content, context: { model } }: NotebookPanel,
  given?: string
): Promise<void> {
  const { trans } = workbench.lab;
  const { own } = startsAround(editedCells(model), content.activeCellIndex);
  if (own) {
    await nameStep(workbench, model, {
      title: trans.__('Rename the step %1', own.name),
      accept: trans.__('Rename'),
      proposed: own.name,
      given,
      own: own.name,
      apply: name => applyEdit(model, edits.renameStep(editedCells(model), own.name, name))
    });
  }
}

export function mergeStep({ content, context: { model } }: NotebookPanel): void {
  applyEdit(model, edits.mergeWithAbove(editedCells(model), content.activeCellIndex));
}

export function setSkipped({ content, context: { model } }: NotebookPanel, skipped: boolean): void {
  applyEdit(model, edits.setSkipped(editedCells(model), selectedCode(content), skipped));
}

export function setParameters(
  { content: { activeCellIndex }, context: { model } }: NotebookPanel,
  marked: boolean
): void {
  const cells = editedCells(model);
  // Kale refuses tags that it does not know, papermill's among them.
  const forKale = ['kubeflow_notebook', 'kubeflow_noteobok'].some(key => model.getMetadata(key));
  applyEdit(
    model,
    marked
      ? edits.markParameters(cells, activeCellIndex, forKale)
      : edits.unmarkParameters(cells, activeCellIndex)
  );
}

export function suggestSteps({ lab: { trans } }: Workbench, { context }: NotebookPanel): void {
  const say = (message: string) => Notification.info(message, { autoClose: NOTICE_MS });
  const cells = editedCells(context.model);
  if (namedCells(cells).length) {
    say(trans.__('This notebook already has steps; change them from the context menu of a cell.'));
    return;
  }
  if (stepsAtHeadings(cells).size < 2) {
    say(
      trans.__(
        'Steps begin at headings, and fewer than two have code below them. Add some, or right-click a cell and choose Slipway, Start a Step Here.'
      )
    );
    return;
  }
  applyEdit(context.model, edits.suggestSteps(cells));
  const count = stepStarts(editedCells(context.model)).length;
  say(trans.__('Made %1 steps from the headings. Undo Cell Operation takes them back.', count));
}

async function nameStep(
  workbench: Workbench,
  model: NotebookPanel['context']['model'],
  { title, accept, proposed, given, own, apply }: INaming
): Promise<void> {
  const { trans } = workbench.lab;
  const taken = new Set(namedCells(editedCells(model)).map(({ name }) => name));
  const problemOf = (name: string) => {
    if (name === own) {
      return undefined;
    }
    if (taken.has(name)) {
      return trans.__('There is already a step named %1; choose another name.', name);
    }
    return isStepName(name)
      ? undefined
      : trans.__(
          'A name has lower-case letters, digits and underscores, and no digit first; try %1.',
          toStepName(name, taken)
        );
  };
  const submit = async ({ name }: { name: string }) => {
    const problem = problemOf(name.trim());
    if (problem) {
      throw new Error(problem);
    }
    apply(name.trim());
  };
  if (given !== undefined) {
    return submit({ name: given });
  }
  await showForm(workbench, {
    title,
    accept,
    initial: { name: proposed },
    focus: 'input',
    fields: ({ name }, change) => (
      <TextField
        label={trans.__('Step name')}
        help={trans.__('Lower-case letters, digits and underscores.')}
        onFocus={({ target }) => target.select()}
        value={name}
        onChange={text => change({ name: text })}
      />
    ),
    submit
  });
}
