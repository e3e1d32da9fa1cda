import { Notification } from '@jupyterlab/apputils';
import type { SignIn } from '../../contract/connection';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { ILab } from '../shell/lab';
import type { ConnectionModel } from './model';

/** Tell of a prompt or an expiry once, where no panel that shows it is open. */
export function alertToSignIns(lab: ILab, model: ConnectionModel): void {
  const shown = new Map<string, string | null>();
  model.subscribe(() => {
    const signIns = model.state.connection?.signIns ?? [];
    const current = new Map(signIns.map(one => [`${one.state} ${one.context}`, one]));
    for (const [key, id] of shown) {
      if (!current.has(key)) {
        shown.delete(key);
        if (id) {
          Notification.dismiss(id);
        }
      }
    }
    for (const [key, signIn] of current) {
      if (!shown.has(key)) {
        shown.set(key, isPanelOpen(lab) ? null : alert(lab, signIn));
      }
    }
  });
}

function isPanelOpen({ app }: ILab): boolean {
  const ids: string[] = [WidgetIDs.sidebar, WidgetIDs.pipeline];
  return [...app.shell.widgets('left'), ...app.shell.widgets('right')].some(
    ({ id, isVisible }) => isVisible && ids.includes(id)
  );
}

function alert({ app, trans }: ILab, { context, state }: SignIn): string {
  const show = () => app.shell.activateById(WidgetIDs.sidebar);
  const again = () => {
    show();
    void app.commands.execute(CommandIDs.signIn, { context });
  };
  return state === 'waiting'
    ? Notification.info(trans.__('%1 is waiting for you to sign in.', context), {
        autoClose: false,
        actions: [{ label: trans.__('Show the prompt'), callback: show }]
      })
    : Notification.warning(trans.__('You are no longer signed in to %1.', context), {
        autoClose: false,
        actions: [{ label: trans.__('Sign in again'), callback: again }]
      });
}
