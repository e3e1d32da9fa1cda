import type { Widget } from '@lumino/widgets';
import React from 'react';
import { SlipwayError } from '../../contract/errors';
import { keep, recallText } from '../common/page-memory';
import { View } from '../common/view';
import { notebookOfForm, openNotebook } from '../pipeline/open-notebook';
import type { Workbench } from '../shell/workbench';
import { TrainModel } from './model';
import { NotebookSubject, SELECTION, stepScope } from './notebook-subject';
import { TrainPage } from './page';
import { ScriptSubject } from './script-subject';

const SCRIPT = /\.py$/i;

export interface ITrainTarget {
  path: string;
  step?: string;
  /** Ids. */
  cells?: string[];
}

/** Save the script, or open the notebook. */
export async function prepareTraining({ lab }: Workbench, path: string): Promise<true> {
  if (SCRIPT.test(path)) {
    await new ScriptSubject(lab, path).prepare();
  } else if (/\.ipynb$/i.test(path) || lab.notebooks.find(({ context }) => context.path === path)) {
    await openNotebook(lab, path);
  } else {
    throw new SlipwayError(
      'invalid',
      lab.trans.__('%1 cannot train; choose a notebook or a .py file.', path)
    );
  }
  return true;
}

/** The form for a script, a notebook, one of its steps or some of its cells. */
export async function createTrainForm(
  workbench: Workbench,
  { path, step, cells }: ITrainTarget,
  host: Widget
): Promise<Widget> {
  const { lab } = workbench;
  const panel = SCRIPT.test(path) ? null : await notebookOfForm(lab, path);
  panel?.context.disposed.connect(host.dispose, host);
  const subject = panel
    ? new NotebookSubject(workbench, panel, cells)
    : new ScriptSubject(lab, path);
  const wanted = recallText(host.id, 'scope') ?? (cells ? SELECTION : step && stepScope(step));
  const model = new TrainModel(workbench, subject, wanted, () => host.dispose());
  model.subscribe(() => {
    const { scope } = model.state;
    if (scope && !host.isDisposed) {
      keep(host.id, { scope: scope.key });
    }
  });
  return new View(workbench, <TrainPage model={model} />, model);
}
