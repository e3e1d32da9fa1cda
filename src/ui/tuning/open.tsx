import type { Widget } from '@lumino/widgets';
import React from 'react';
import { Sweep } from '../../contract/tuning';
import { keep, recall } from '../common/page-memory';
import { View } from '../common/view';
import { connectCluster } from '../connection/connect-dialog';
import type { Workbench } from '../shell/workbench';
import { TuneForm } from './form';
import { TuneModel } from './model';
import { notebookOfForm, openNotebook } from '../pipeline/open-notebook';

/** Open the notebook and connect a cluster. Returns its path, unless the user thinks better of it. */
export async function prepareTuning(
  workbench: Workbench,
  path: string | null
): Promise<string | null> {
  const { client, lab } = workbench;
  const panel = await openNotebook(lab, path);
  const isConnected =
    (await client.call('connection', {})).chosen ?? (await connectCluster(workbench));
  return isConnected ? panel.context.path : null;
}

export async function createTuneForm(
  workbench: Workbench,
  path: string,
  host: Widget
): Promise<Widget> {
  const panel = await notebookOfForm(workbench.lab, path);
  const model = new TuneModel(workbench, panel, () => host.dispose());
  model.update({ sweep: Sweep.safeParse(recall(host.id, 'sweep')).data ?? model.state.sweep });
  model.subscribe(() => host.isDisposed || keep(host.id, { sweep: model.state.sweep }));
  panel.context.disposed.connect(host.dispose, host);
  return new View(workbench, <TuneForm model={model} />, model.plan);
}
