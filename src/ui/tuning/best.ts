import { Notification } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import { SlipwayError } from '../../contract/errors';
import { listed } from '../../core/format';
import { describeValues } from '../../core/plan/parameters';
import { matchValues, withValues } from '../../core/tuning/writing';
import { liveDocument } from '../pipeline/document';
import { goToCell } from '../pipeline/go-to-cell';
import type { Workbench } from '../shell/workbench';
import { openNotebook } from '../pipeline/open-notebook';

const NOTICE_MS = 15_000;

/** Write the best trial's values over the defaults in the notebook's parameters cell. */
export async function writeBest(workbench: Workbench, name: string, given: string | null) {
  const { client, typedParameters, lab } = workbench;
  const { app, trans } = lab;
  const { best, path, source } = await client.call('tuning', { name });
  if (!best) {
    throw new SlipwayError('conflict', trans.__('No trial has a result yet; wait for one.'));
  }
  const panel = await openNotebook(lab, given ?? path);
  const { model, path: file } = panel.context;
  const shown = PathExt.basename(file);
  if (model.readOnly) {
    throw new SlipwayError('conflict', trans.__('%1 is read-only; save a copy first.', shown));
  }
  const sources = () => model.sharedModel.cells.map(cell => cell.getSource());
  const before = sources();
  const { parameters } = await client.call('plan', {
    path: app.serviceManager.contents.localPath(file),
    notebook: liveDocument(model)
  });
  if (JSON.stringify(sources()) !== JSON.stringify(before)) {
    throw new SlipwayError('conflict', trans.__('%1 changed meanwhile; try again.', shown));
  }
  // Those that it takes from another notebook are not its own to change.
  const own = parameters.filter(({ places }) => places.every(({ cell }) => cell < before.length));
  const { values, left } = matchValues(best.values, own, source !== null);
  const written = own.filter(parameter => Object.hasOwn(values, parameter.name));
  if (!written.length) {
    throw new SlipwayError(
      'invalid',
      trans.__(
        '%1 has no parameter that takes the value of %2; add them to a cell tagged "parameters", or bring another notebook to the front.',
        shown,
        listed(left)
      )
    );
  }
  const edits = [...withValues(before, written, values)].map(([at, text]) => ({
    cell: model.sharedModel.cells[at],
    old: before[at],
    text
  }));
  edits.forEach(({ cell, text }) => cell.setSource(text));
  written.forEach(parameter => typedParameters.set(file, parameter, undefined));
  app.shell.activateById(panel.id);
  await goToCell(panel, { index: written[0].places[0].cell });

  // An edit made since is the later word.
  const callback = () =>
    edits.forEach(({ cell, old, text }) => cell.getSource() === text && cell.setSource(old));
  const done = trans.__('%1 now has %2.', shown, describeValues(values));
  Notification.emit(
    left.length ? `${trans.__('Not written: %1.', listed(left))} ${done}` : done,
    left.length ? 'warning' : 'success',
    { actions: [{ label: trans.__('Undo'), callback }], autoClose: NOTICE_MS }
  );
}
