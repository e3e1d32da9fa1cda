import { Notification } from '@jupyterlab/apputils';
import { confirm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';

export async function openRunInBoard({ client, lab }: Workbench, id: string): Promise<void> {
  const { app, trans } = lab;
  const { name, whyLocal } = await withProgress(
    trans.__('Starting TensorBoard…'),
    client.call('runTensorboard', { id })
  );
  if (whyLocal) {
    Notification.info(trans.__('TensorBoard runs on this machine instead. %1', whyLocal), {
      autoClose: 15_000
    });
  }
  await (name
    ? app.commands.execute(CommandIDs.openTensorboard, { name })
    : app.commands.execute(CommandIDs.localTensorboard, { run: id }));
}

export async function deleteBoard({ client, lab }: Workbench, name: string): Promise<boolean> {
  const { trans } = lab;
  const body = trans.__('Its pod ends, for all who use it. The event files that it shows stay.');
  const [title, accept] = [trans.__('Delete %1?', name), trans.__('Delete TensorBoard')];
  if (!(await confirm(title, body, accept, trans.__('Keep it')))) {
    return false;
  }
  await withProgress(trans.__('Deleting %1…', name), client.call('deleteTensorboard', { name }));
  return true;
}
