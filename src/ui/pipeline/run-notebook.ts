import { Dialog, showDialog } from '@jupyterlab/apputils';
import { messageOf } from '../../contract/errors';
import type { Request } from '../../contract/operations';
import type { Preview } from '../../contract/plan';
import { ADVICE_TO_WAIT } from '../../contract/training';
import { formatBytes, listed } from '../../core/format';
import { replaceUnknownTarget } from '../burst/unknown-targets';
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

/** Submit with the parameter values and the engine chosen for the file, after asking what is open. */
export async function startRun(
  workbench: Workbench,
  { requestId, reuse, ...draft }: Omit<Request<'submit'>, 'parameters'>
): Promise<string | undefined> {
  const { client, engines, lab } = workbench;
  const { trans } = lab;
  // The Train form shows what is amiss, and the ways out, before it is sent.
  const isAsked = !draft.train;
  const planned = await (isAsked ? planSettled : planWithConsent)(workbench, draft);
  if (!planned) {
    return undefined;
  }
  const { preview, request } = planned;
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
  const submit = (wait = draft.wait) =>
    withProgress(
      message,
      client.call('submit', { ...request, ...engines.request(draft), requestId, reuse, wait })
    );
  const run = await submit().catch(async (error: unknown) => {
    const said = messageOf(error);
    if (!isAsked || !said.includes(ADVICE_TO_WAIT)) {
      throw error;
    }
    return (await acceptsWait(workbench, said.replace(ADVICE_TO_WAIT, ''))) ? submit(true) : null;
  });
  return run ? showStarted(workbench, run) : undefined;
}

/** Plan, and ask for what only the user can settle. Null if they think better of it. */
async function planSettled(workbench: Workbench, draft: Omit<Request<'plan'>, 'parameters'>) {
  const { lab } = workbench;
  const model = lab.notebooks.find(({ context }) => context.path === draft.path)?.context.model;
  let planned = await planWithConsent(workbench, draft);
  for (const ask of [replaceUnknownTarget, chooseImage]) {
    if (!planned || !model || model.readOnly) {
      break;
    }
    const hasAnswered = await ask(workbench, model, planned.preview, draft.target);
    if (hasAnswered !== null) {
      const notebook = await readDocument(lab, draft.path);
      planned = hasAnswered ? await planWithConsent(workbench, { ...draft, notebook }) : null;
    }
  }
  return planned;
}

async function acceptsWait({ lab: { trans } }: Workbench, why: string): Promise<boolean> {
  const { button } = await showDialog({
    title: trans.__('There is no room now'),
    body: why,
    buttons: [Dialog.cancelButton(), Dialog.okButton({ label: trans.__('Wait for room') })]
  });
  return button.accept;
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
