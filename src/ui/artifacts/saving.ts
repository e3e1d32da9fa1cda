import { Notification } from '@jupyterlab/apputils';
import { UUID } from '@lumino/coreutils';
import type { Item } from '../../contract/artifacts';
import { formatBytes } from '../../core/format';
import type { Workbench } from '../shell/workbench';

const POLL_MS = 300;

/** Copy it into a folder, showing how far that has come. Null if the user cancels. */
export async function saveInto(
  { client, lab: { trans, browsers } }: Workbench,
  { id, name }: Item,
  folder: string,
  file?: string
): Promise<string | null> {
  const requestId = UUID.uuid4();
  let isCancelled = false;
  let shown: string | undefined;
  const cancel = { label: trans.__('Cancel'), callback: () => (isCancelled = true) };
  try {
    let saving = await client.call('saveArtifact', { id, file, folder, requestId });
    while (saving.path === null && !isCancelled) {
      const { done, total } = saving;
      const message = trans.__(
        'Saving %1: %2 of %3',
        file ?? name,
        formatBytes(done),
        formatBytes(total)
      );
      const options = {
        autoClose: false as const,
        progress: total ? done / total : 0,
        actions: [cancel]
      };
      shown ??= Notification.emit(message, 'in-progress', options);
      Notification.update({ id: shown, message, ...options });
      await new Promise(resolve => setTimeout(resolve, POLL_MS));
      saving = await client.call('saving', { requestId });
    }
    if (saving.path === null) {
      await client.call('stopSaving', { requestId });
    }
    void browsers?.tracker.currentWidget?.model.refresh();
    return saving.path;
  } finally {
    if (shown) {
      Notification.dismiss(shown);
    }
  }
}
