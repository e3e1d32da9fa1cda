import { Notification } from '@jupyterlab/apputils';
import { Widget } from '@lumino/widgets';
import type { RunSummary } from '../../contract/runs';
import { isActive } from '../../core/runs/state';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { ILab } from '../shell/lab';
import type { RunsModel } from './model';

const NOTICE_MS = 8000;

export function announceEnd({ app, trans }: ILab, { id, name, state }: RunSummary): void {
  const isShown = app.shell.currentWidget?.id === WidgetIDs.run(id);
  const open = {
    label: trans.__('Open'),
    callback: () => void app.commands.execute(CommandIDs.openRun, { id })
  };
  // A toast would cover the page that says the same; the notification centre still gets it.
  const options = { actions: [open], autoClose: isShown ? 0 : NOTICE_MS };
  if (state === 'succeeded') {
    Notification.success(trans.__('%1 succeeded.', name), options);
  } else if (state === 'failed') {
    Notification.error(trans.__('%1 failed.', name), options);
  }
}

export function showRunsInStatusBar({ app, trans, statusBar }: ILab, runs: RunsModel): void {
  const button = document.createElement('button');
  button.className = 'jp-slipway-Status jp-mod-highlighted';
  button.title = trans.__('Show runs');
  button.onclick = () => void app.commands.execute(CommandIDs.showRuns);
  const item = new Widget({ node: button });
  item.id = WidgetIDs.status;
  statusBar?.registerStatusItem(WidgetIDs.status, { item, align: 'left', rank: 900 });
  const render = () => {
    const active = [...(runs.state.runs?.values() ?? [])].filter(run => isActive(run.state)).length;
    button.textContent = active ? trans._n('%1 active run', '%1 active runs', active) : '';
  };
  runs.subscribe(render);
}
