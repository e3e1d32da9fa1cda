import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';
import { View } from '../common/view';
import { connectCluster } from '../connection/connect-dialog';
import { showPage } from '../shell/pages';
import type { Workbench } from '../shell/workbench';
import { TuneForm } from './form';
import { TuneModel } from './model';
import { openNotebook } from './notebook';

export async function openTuneForm(workbench: Workbench, path: string | null): Promise<void> {
  const { client, lab } = workbench;
  const panel = await openNotebook(lab, path);
  if (!(await client.call('connection', {})).chosen && !(await connectCluster(workbench))) {
    return;
  }
  const label = lab.trans.__('Tune %1', PathExt.basename(panel.context.path));
  showPage(lab, { id: `slipway-tune-${panel.id}`, label, data: {} }, async page => {
    const model = new TuneModel(workbench, panel, () => page.dispose());
    panel.context.disposed.connect(page.dispose, page);
    return new View(workbench, <TuneForm model={model} />, model.plan);
  });
}
