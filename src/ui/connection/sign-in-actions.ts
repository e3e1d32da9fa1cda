import { Notification } from '@jupyterlab/apputils';
import { messageOf } from '../../contract/errors';
import { WidgetIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';

export async function signIn({ client, lab }: Workbench, context?: string): Promise<void> {
  try {
    await client.call('signIn', { context });
  } catch (error) {
    const { signIns } = await client.call('connection', {});
    if (!signIns.some(({ text }) => text === messageOf(error))) {
      throw error;
    }
    // The panel says it, beside the button to try again.
    lab.app.shell.activateById(WidgetIDs.sidebar);
    return;
  }
  Notification.success(lab.trans.__('Signed in.'), { autoClose: 3000 });
}

export async function cancelSignIn({ client }: Workbench, context?: string): Promise<void> {
  await client.call('cancelSignIn', { context });
}
