import { Dialog, showDialog } from '@jupyterlab/apputils';
import type { Request } from '../../contract/operations';
import type { Preview } from '../../contract/plan';
import { formatBytes, listed } from '../../core/format';
import { startOnce } from '../common/once';
import { withProgress } from '../common/progress';
import { connectCluster } from '../connection/connect-dialog';
import { chooseImage } from '../packages/choose-image';
import { showStarted } from '../runs/actions';
import { planWithConsent } from '../secrets/consent';
import type { Workbench } from '../shell/workbench';
import { readDocument } from './document';

const ASK_ABOVE_BYTES = 100e6;

/** Run a notebook or an Elyra pipeline, and return the run's id unless the user thinks better of it. */
export function runNotebook(
  workbench: Workbench,
  path: string,
  { target = workbench.connection.target, reuse }: { target?: string; reuse: boolean }
): Promise<string | undefined> {
  const { connection, lab } = workbench;
  return startOnce(`${target}:${path}`, async requestId => {
    if (
      target === 'cluster' &&
      connection.state.connection?.state === 'none' &&
      !(await connectCluster(workbench))
    ) {
      return undefined;
    }
    const notebook = await readDocument(lab, path);
    return startRun(workbench, { path, notebook, target, requestId, reuse });
  });
}

/** Submit with the parameter values and the engine chosen for the file, after asking about secrets, an image and a large bundle. */
export async function startRun(
  workbench: Workbench,
  { requestId, reuse, ...draft }: Omit<Request<'submit'>, 'parameters'>
): Promise<string | undefined> {
  const { client, engines, lab } = workbench;
  const { trans } = lab;
  const planned = await planWithConsent(workbench, draft);
  if (!planned) {
    return undefined;
  }
  const { preview, request } = planned;
  const proposal = !draft.train && preview.packages?.proposal;
  const hasChosen = proposal ? await chooseImage(workbench, draft.path, proposal) : null;
  if (hasChosen === false) {
    return undefined;
  }
  if (hasChosen) {
    request.notebook = await readDocument(lab, draft.path);
  }
  const { count, bytes } = preview.files;
  if (bytes > ASK_ABOVE_BYTES && !(await acceptsSize(workbench, preview))) {
    return undefined;
  }
  const message = count
    ? trans._n(
        'Starting the run with %1 file (%2)…',
        'Starting the run with %1 files (%2)…',
        count,
        formatBytes(bytes)
      )
    : trans.__('Starting the run…');
  return showStarted(
    workbench,
    await withProgress(
      message,
      client.call('submit', { ...request, ...engines.request(draft), requestId, reuse })
    )
  );
}

async function acceptsSize({ lab: { trans } }: Workbench, { files }: Preview): Promise<boolean> {
  const largest = files.largest
    .slice(0, 3)
    .map(({ name, size }) => `${name} (${formatBytes(size)})`);
  const { button } = await showDialog({
    title: trans.__('Bundle %1 of files?', formatBytes(files.bytes)),
    body: trans.__(
      'The largest: %1. Files that the store already has are not sent again.',
      listed(largest)
    ),
    buttons: [Dialog.cancelButton(), Dialog.okButton({ label: trans.__('Run') })]
  });
  return button.accept;
}
