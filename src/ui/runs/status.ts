import { Notification } from '@jupyterlab/apputils';
import type { RunSummary } from '../../contract/runs';
import { isActive } from '../../core/runs/state';
import { addStatusButton } from '../common/status-button';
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

export function showRunsInStatusBar(lab: ILab, runs: RunsModel): void {
  const { trans } = lab;
  const button = addStatusButton(lab, WidgetIDs.status, CommandIDs.showRuns, 900);
  button.title = trans.__('Show runs');
  const render = () => {
    const active = [...(runs.state.runs?.values() ?? [])].filter(run => isActive(run.state)).length;
    button.textContent = active ? trans._n('%1 active run', '%1 active runs', active) : '';
  };
  runs.subscribe(render);
}
