import { MainAreaWidget } from '@jupyterlab/apputils';
import type { INotebookContent } from '@jupyterlab/nbformat';
import { NotebookModel } from '@jupyterlab/notebook';
import { notebookIcon } from '@jupyterlab/ui-components';
import type { Widget } from '@lumino/widgets';
import React from 'react';
import { Button } from '../common/controls';
import { createStaticNotebook } from '../common/static-notebook';
import { View } from '../common/view';
import type { Workbench } from '../shell/workbench';

/** A run's notebook with its outputs, read-only. */
export async function createExecutedNotebook(
  workbench: Workbench,
  id: string,
  host: Widget
): Promise<Widget> {
  const { client, lab, runs } = workbench;
  const { trans, documents } = lab;
  const model = new NotebookModel();
  const notebook = createStaticNotebook(lab);
  const load = async () => {
    const executed = await client.call('executedNotebook', { id, abridged: true });
    const cells = executed.cells.map(cell => ({
      ...cell,
      metadata: { ...cell.metadata, editable: false }
    }));
    if (!model.isDisposed) {
      model.fromJSON({ ...executed, cells } as INotebookContent);
    }
  };
  await load();
  notebook.model = model;

  const page = new MainAreaWidget({ content: notebook });
  page.addClass('jp-slipway-Executed');
  const save = async () => documents.openOrReveal((await client.call('saveNotebook', { id })).path);
  // Not JupyterLab's toolbar buttons, which carry ARIA attributes that their role does not allow.
  const actions = (
    <div className="jp-slipway-Actions">
      <Button onClick={() => workbench.reporting(save)}>
        {trans.__('Save a copy beside the notebook')}
      </Button>
      <Button onClick={() => workbench.reporting(load)}>{trans.__('Refresh')}</Button>
    </div>
  );
  page.toolbar.addItem('actions', new View(workbench, actions));
  let state = runs.state.runs?.get(id)?.state;
  const unsubscribe = runs.subscribe(() => {
    const now = runs.state.runs?.get(id)?.state;
    if (now && now !== state) {
      state = now;
      void workbench.reporting(load);
    }
  });
  page.disposed.connect(() => {
    unsubscribe();
    model.dispose();
  });
  host.title.icon = notebookIcon;
  host.title.label = trans.__('Executed: %1', runs.state.runs?.get(id)?.name ?? id);
  host.title.caption = id;
  return page;
}
