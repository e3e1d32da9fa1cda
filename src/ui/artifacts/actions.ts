import { Clipboard, Notification } from '@jupyterlab/apputils';
import type { Item } from '../../contract/artifacts';
import { confirm } from '../common/dialogs';
import { revealCell } from '../pipeline/go-to-cell';
import { runAgain } from '../runs/actions';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { saveInto } from './saving';

export { loadIntoNotebook, makeStepInput } from './loading';
export { cleanStore } from './space';

const NOTICE_MS = 5000;

/** Into the folder that the file browser shows. */
export async function saveArtifact(
  workbench: Workbench,
  item: Item,
  file?: string
): Promise<string | null> {
  const { app, trans, browsers } = workbench.lab;
  const shown = browsers?.tracker.currentWidget?.model.path ?? '';
  const path = await saveInto(workbench, item, app.serviceManager.contents.localPath(shown), file);
  if (path !== null) {
    const callback = () => app.commands.execute('filebrowser:go-to-path', { path });
    const actions = [{ label: trans.__('Show'), callback }];
    Notification.success(trans.__('Saved as %1.', `/${path}`), { autoClose: NOTICE_MS, actions });
  }
  return path;
}

export function copyUri({ lab: { trans } }: Workbench, { uri, name }: Item): string {
  if (!uri) {
    throw new Error(
      trans.__("%1 is made from its run's records and has no URI; save it instead.", name)
    );
  }
  Clipboard.copyToSystem(uri);
  Notification.success(trans.__('The URI is copied.'), { autoClose: NOTICE_MS });
  return uri;
}

export async function setPinned(
  { client, artifacts }: Workbench,
  id: string,
  isPinned: boolean
): Promise<void> {
  await client.call(isPinned ? 'pin' : 'unpin', { id });
  artifacts.changed();
}

export async function goToOrigin({ client, lab }: Workbench, id: string): Promise<void> {
  const { origin } = await client.call('origin', { id });
  const cell = origin?.cells.find(({ index }) => index === origin.cell);
  if (!cell || !origin?.path) {
    throw new Error(
      lab.trans.__('No notebook on this server made it; its Origin tab shows what is known.')
    );
  }
  await revealCell(lab, origin.path, { ...cell, line: null });
}

/** Run once more the run that did the work, reusing nothing. */
export async function reproduce(workbench: Workbench, id: string): Promise<unknown> {
  const { client, lab } = workbench;
  const { app, trans } = lab;
  const run = (await client.call('origin', { id })).origin?.execution.run;
  if (!run) {
    throw new Error(trans.__('No run made it, so there is nothing to reproduce.'));
  }
  if (run.isForeign) {
    return app.commands.execute(CommandIDs.runPipelineAgain, { id: run.id });
  }
  const body = trans.__(
    "All steps of %1 run again where they ran, with that run's code, files, parameters and images. What its notebook holds now plays no part.",
    run.id
  );
  const isWanted = await confirm(
    trans.__('Reproduce this?'),
    body,
    trans.__('Run again'),
    trans.__('Cancel')
  );
  // Its deploy would put an old model back in service.
  return isWanted ? runAgain(workbench, run.id, true) : undefined;
}
