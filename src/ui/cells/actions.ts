import { Notification } from '@jupyterlab/apputils';
import { NotebookPanel } from '@jupyterlab/notebook';
import type { CellsPage } from '../../contract/cells';
import type { SlipwayError } from '../../contract/errors';
import { listed } from '../../core/format';
import { isActive } from '../../core/runs/state';
import { connectCluster } from '../connection/connect-dialog';
import { liveDocument } from '../pipeline/document';
import { askConsent } from '../secrets/consent';
import { shareEnvironment } from '../secrets/live-environment';
import type { Workbench } from '../shell/workbench';
import { selectedCode } from '../steps/cells';
import { acceptsAbsent, chooseTarget } from './dialogs';
import { askKernel, pythonKernel } from './kernel';
import { awaitedRuns, setAwaited } from './remembered';
import { Trip } from './trip';
import { showTrip, tripsOf } from './trips';

/** Returns the run's id once it has started, unless the user thinks better of it. */
export async function runCells(
  workbench: Workbench,
  panel: NotebookPanel,
  given: string | undefined,
  asks: boolean
): Promise<string | undefined> {
  const { connection, lab } = workbench;
  const { trans } = lab;
  const ids = selectedCode(panel.content)
    .map(at => panel.content.widgets[at].model)
    .flatMap(({ id, sharedModel }) => (sharedModel.getSource().trim() ? id : []));
  if (ids.length === 0) {
    throw new Error(trans.__('The selection has no code; select one or more code cells.'));
  }
  await pythonKernel(panel, trans);
  const isChosen = !asks && connection.target !== 'local';
  const target = given ?? (isChosen ? connection.target : await chooseTarget(workbench));
  const isUnconnected = target === 'cluster' && connection.state.connection?.state === 'none';
  if (!target || (isUnconnected && !(await connectCluster(workbench)))) {
    return undefined;
  }
  const earlier = tripsOf(panel).filter(({ state }) => state.cells.some(id => ids.includes(id)));
  if (earlier.some(trip => trip.isUnderWay)) {
    throw new Error(trans.__('Some of these cells are still away; wait for them, or cancel them.'));
  }
  earlier.forEach(trip => trip.close());
  const trip = showTrip(new Trip(workbench, panel, { phase: 'packing', cells: ids, target }));
  try {
    return await depart(trip);
  } finally {
    if (!trip.state.run) {
      trip.close();
    }
  }
}

async function depart(trip: Trip): Promise<string | undefined> {
  const { workbench, panel } = trip;
  const { client, runs, lab } = workbench;
  const { trans } = lab;
  const { target, cells: ids } = trip.state;
  const notebook = liveDocument(panel.context.model);
  const all = panel.content.widgets.map(({ model }) => model.id);
  const cells = new Map(all.flatMap((id, at) => (ids.includes(id) ? [[at, id] as const] : [])));
  const selection = { path: panel.context.localPath, notebook, cells: [...cells.keys()], target };
  await shareEnvironment(workbench, panel.context.path);
  const meeting = await client.call('prepareCells', selection);
  const { ticket } = meeting;
  const kernel = await pythonKernel(panel, trans);
  // It holds on to what went out, for as long as something may come back.
  const forget = async () => askKernel(kernel, meeting, { kind: 'forget' }, trans);
  const letGo = () => void forget().catch(() => undefined);
  try {
    if (!(await askConsent(workbench, selection.path, meeting.secrets))) {
      return undefined;
    }
    const answer = await askKernel(kernel, meeting, { kind: 'leave' }, trans);
    if (answer.kind !== 'packed' || trip.state.isClosed) {
      return undefined;
    }
    if (answer.absent.length && !(await acceptsAbsent(trans, answer.absent))) {
      return undefined;
    }
    trip.update({ phase: 'sending', sent: answer.names });
    const run = await client.call('submitCells', { ...selection, ticket, requestId: ticket });
    runs.add(run);
    if (!trip.state.isClosed) {
      void trip.follow(run, cells, true).then(() => trip.state.phase === 'over' && letGo());
    } else if (panel.isDisposed) {
      trip.update({ run });
    } else {
      await client.call('cancel', { id: run.id });
    }
    return run.id;
  } finally {
    if (!trip.state.run) {
      letGo();
      void client.call('endMeeting', { ticket }).catch(() => undefined);
    }
  }
}

/** Open the run's notebook, show the output under its cells, and load the variables at the end. */
export async function bringVariables(workbench: Workbench, id: string): Promise<void> {
  const { client, lab } = workbench;
  const { trans, documents } = lab;
  const [page, { path }] = await Promise.all([
    client.call('cellsPage', { id }),
    client.call('run', { id })
  ]);
  if (page.run.state === 'failed' || page.run.state === 'cancelled') {
    throw new Error(
      trans.__('The run %1 did not succeed, and so kept no variables; run the cells again.', id)
    );
  }
  const panel = path && documents.openOrReveal(path);
  if (!(panel instanceof NotebookPanel)) {
    throw new Error(
      trans.__("The run's notebook is not under this server's root; move it back, and try again.")
    );
  }
  await panel.context.ready;
  const known = tripsOf(panel).find(({ state }) => state.run?.id === id);
  if (known?.isUnderWay) {
    return;
  }
  const trip = known ?? attach(workbench, panel, page);
  await (known ? trip.bring() : trip.follow(page.run, locate(panel, page), true));
  const { cells, arrived, problem } = trip.state;
  // With none of its cells left, no strip says what happened.
  if (cells.length === 0 && problem) {
    throw new Error(problem);
  } else if (cells.length === 0 && arrived) {
    const left = arrived.left.map(one =>
      trans.__('%1 did not come back: %2.', one.name, one.reason)
    );
    const brought = trans.__('Now in the kernel: %1.', listed(arrived.brought) || trans.__('none'));
    Notification.emit([brought, ...left].join(' '), left.length ? 'warning' : 'success', {
      autoClose: 8000
    });
  }
}

/** After a reload. What ended meanwhile is not loaded unasked: the kernel may be at other work. */
export async function takeUpRuns(workbench: Workbench, panel: NotebookPanel): Promise<void> {
  await panel.context.ready;
  const { path } = panel.context;
  for (const id of awaitedRuns(path)) {
    const page = await workbench.client.call('cellsPage', { id }).catch((error: SlipwayError) => {
      setAwaited(path, id, error.code !== 'not-found');
    });
    if (page && !panel.isDisposed && !tripsOf(panel).some(({ state }) => state.run?.id === id)) {
      const { run } = page;
      void attach(workbench, panel, page).follow(run, locate(panel, page), isActive(run.state));
    }
  }
}

function attach(workbench: Workbench, panel: NotebookPanel, page: CellsPage): Trip {
  const cells = [...locate(panel, page).values()];
  tripsOf(panel)
    .filter(trip => !trip.isUnderWay && trip.state.cells.some(id => cells.includes(id)))
    .forEach(trip => trip.close());
  return showTrip(
    new Trip(workbench, panel, { phase: 'away', cells, target: page.run.place.kind })
  );
}

/** Only a cell that still has the same code gets the output. An old file's cells keep no ids. */
function locate(panel: NotebookPanel, { cells = [] }: CellsPage): Map<number, string> {
  const models = panel.content.widgets.map(({ model }) => model);
  const found = new Map<number, string>();
  for (const { index, id, source } of cells) {
    const taken = [...found.values()];
    const same = models.filter(
      one =>
        one.type === 'code' && one.sharedModel.getSource() === source && !taken.includes(one.id)
    );
    const model = same.find(one => one.id === id) ?? same.find(one => one === models[index]);
    if (model ?? same[0]) {
      found.set(index, (model ?? same[0]).id);
    }
  }
  return found;
}
