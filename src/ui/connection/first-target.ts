import { Dialog, showDialog } from '@jupyterlab/apputils';
import { startOnce } from '../common/once';
import type { Workbench } from '../shell/workbench';

/** Asks once where runs are to go, if there is a cluster. False if the user thinks better of it. */
export async function chooseFirstTarget({ client, connection, lab }: Workbench): Promise<boolean> {
  const { trans } = lab;
  const known = async () => connection.state.connection ?? client.call('connection', {});
  const chosen = !connection.hasChosen && (await known()).chosen;
  if (!chosen) {
    return true;
  }
  // A double click must not ask twice.
  const answer = await startOnce('first target', () =>
    showDialog({
      title: trans.__('Where should it run?'),
      body: trans.__('Later runs go there too, until you change the target in the Pipeline panel.'),
      buttons: [
        Dialog.cancelButton(),
        Dialog.okButton({ label: trans.__('This machine'), actions: ['local'] }),
        Dialog.okButton({ label: trans.__('Cluster: %1', chosen.namespace), actions: ['cluster'] })
      ]
    })
  );
  answer?.button.actions.forEach(target => connection.choose(target));
  return answer?.button.accept ?? false;
}
