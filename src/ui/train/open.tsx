import { PathExt } from '@jupyterlab/coreutils';
import { NotebookPanel } from '@jupyterlab/notebook';
import React from 'react';
import { SlipwayError } from '../../contract/errors';
import { View } from '../common/view';
import { logoIcon } from '../shell/icons';
import { WidgetIDs } from '../shell/ids';
import { LazyPanel } from '../shell/lazy-panel';
import type { Workbench } from '../shell/workbench';
import { TrainModel } from './model';
import { NotebookSubject, SELECTION, stepScope } from './notebook-subject';
import { TrainPage } from './page';
import { ScriptSubject } from './script-subject';
import type { ISubject } from './subject';

export interface ITrainTarget {
  path: string;
  step?: string;
  /** Ids. */
  cells?: string[];
}

/** Open the Train form for a script, a notebook, one of its steps or some of its cells. */
export async function openTrainForm(workbench: Workbench, target: ITrainTarget): Promise<void> {
  const { lab } = workbench;
  const { path, step, cells } = target;
  if (/\.py$/i.test(path)) {
    const script = new ScriptSubject(lab, path);
    await script.prepare();
    showForm(workbench, script);
    return;
  }
  const panel =
    lab.notebooks.find(({ context }) => context.path === path) ??
    (/\.ipynb$/i.test(path) && lab.documents.openOrReveal(path, 'Notebook'));
  if (!(panel instanceof NotebookPanel)) {
    throw new SlipwayError(
      'invalid',
      lab.trans.__('%1 cannot train; choose a notebook or a .py file.', path)
    );
  }
  await panel.context.ready;
  const wanted = cells ? SELECTION : step && stepScope(step);
  const page = showForm(workbench, new NotebookSubject(workbench, panel, cells), wanted);
  panel.context.disposed.connect(page.dispose, page);
}

function showForm(workbench: Workbench, subject: ISubject, wanted?: string): LazyPanel {
  const { app, trans } = workbench.lab;
  const id = WidgetIDs.train(subject.path);
  // What was typed into it is remembered.
  [...app.shell.widgets('main')].find(widget => widget.id === id)?.dispose();
  const page: LazyPanel = new LazyPanel(id, async () => {
    const model = new TrainModel(workbench, subject, wanted, () => page.dispose());
    return new View(workbench, <TrainPage model={model} />, model);
  });
  page.title.label = trans.__('Train %1', PathExt.basename(subject.path));
  page.title.icon = logoIcon;
  page.title.closable = true;
  app.shell.add(page, 'main');
  app.shell.activateById(id);
  return page;
}
