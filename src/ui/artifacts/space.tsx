import { Dialog, Notification } from '@jupyterlab/apputils';
import type { TranslationBundle } from '@jupyterlab/translation';
import React, { useMemo } from 'react';
import type { Space } from '../../contract/artifacts';
import type { TargetName } from '../../contract/runs';
import { formatBytes } from '../../core/format';
import { Empty, Notice } from '../common/controls';
import { confirm } from '../common/dialogs';
import { Model, useModel } from '../common/model';
import { usePolled } from '../common/polled';
import { withProgress } from '../common/progress';
import { SelectField } from '../common/select-field';
import { Trouble } from '../common/trouble';
import { useWorkbench, View } from '../common/view';
import { showViewDialog } from '../common/view-dialog';
import type { Workbench } from '../shell/workbench';

const AGES = [90, 30, 7, 1];

interface IChoice {
  target: TargetName;
  days?: number;
}

export async function cleanStore(workbench: Workbench): Promise<void> {
  const { client, connection, artifacts, lab } = workbench;
  const { trans } = lab;
  const choice = new Model<IChoice>({
    target: connection.state.connection?.store ? 'cluster' : 'local'
  });
  const measured = new Map<string, Promise<Space>>();
  const measure = (wanted: IChoice) => {
    const key = JSON.stringify(wanted);
    if (!measured.has(key)) {
      measured.set(key, client.call('space', wanted));
      measured.get(key)!.catch(() => measured.delete(key));
    }
    return measured.get(key)!;
  };
  const { button } = await showViewDialog({
    title: trans.__('Space and cleaning'),
    body: new View(workbench, <SpaceForm choice={choice} measure={measure} />),
    buttons: [
      Dialog.cancelButton({ label: trans.__('Close') }),
      Dialog.warnButton({ label: trans.__('Clean up…') })
    ],
    defaultButton: 0
  });
  if (!button.accept) {
    return;
  }
  const { removable, store } = await withProgress(
    trans.__('Measuring the store…'),
    measure(choice.state)
  );
  if (!removable.bytes && !removable.runs) {
    Notification.info(trans.__('There is nothing to remove.'), { autoClose: 5000 });
    return;
  }
  const body = removable.runs
    ? trans.__(
        '%1 are removed from %2. The runs go with their logs and artifacts, in Kubeflow Pipelines too. This cannot be undone.',
        shareLabel(trans, removable),
        store
      )
    : trans.__(
        '%1 that no run needs are removed from %2. This cannot be undone.',
        formatBytes(removable.bytes),
        store
      );
  if (await confirm(trans.__('Clean up the store?'), body, trans.__('Remove'), trans.__('Keep'))) {
    const { notes, ...freed } = await withProgress(
      trans.__('Cleaning the store…'),
      client.call('clean', choice.state)
    ).finally(() => artifacts.changed());
    Notification.success(trans.__('Removed %1.', shareLabel(trans, freed)), { autoClose: 8000 });
    if (notes.length) {
      throw new Error(notes.join('\n'));
    }
  }
}

function shareLabel(trans: TranslationBundle, { bytes, runs }: Space['kept']): string {
  return runs
    ? trans._n('%1 run and %2', '%1 runs and %2', runs, formatBytes(bytes))
    : formatBytes(bytes);
}

function SpaceForm({
  choice,
  measure
}: {
  choice: Model<IChoice>;
  measure(wanted: IChoice): Promise<Space>;
}) {
  const { connection, lab } = useWorkbench();
  const { trans } = lab;
  const wanted = useModel(choice);
  const { chosen, store } = useModel(connection).connection ?? {};
  const { value, problem } = usePolled(
    useMemo(() => () => measure(wanted), [measure, wanted]),
    null
  );
  return (
    <div className="jp-slipway-Form jp-slipway-Space">
      <SelectField
        label={trans.__('Store')}
        help={value?.store}
        value={wanted.target}
        onChange={target => choice.update({ target })}
      >
        <option value="local">{trans.__('This machine')}</option>
        {store && <option value="cluster">{trans.__('Cluster: %1', chosen?.namespace)}</option>}
      </SelectField>
      <SelectField
        label={trans.__('Runs')}
        value={String(wanted.days ?? '')}
        onChange={days => choice.update({ days: Number(days) || undefined })}
      >
        <option value="">{trans.__('Keep all')}</option>
        {AGES.map(days => (
          <option key={days} value={days}>
            {trans._n(
              'Delete those that ended over a day ago',
              'Delete those that ended over %1 days ago',
              days
            )}
          </option>
        ))}
      </SelectField>
      <Trouble message={problem?.message} stale={false} />
      {value ? (
        <Shares space={value} />
      ) : (
        !problem && <Empty>{trans.__('Measuring the store…')}</Empty>
      )}
      {value?.notes.map(note => (
        <Notice key={note} kind="warning">
          {note}
        </Notice>
      ))}
    </div>
  );
}

function Shares({ space }: { space: Space }) {
  const { trans } = useWorkbench().lab;
  const shares = [
    ['pinned', trans.__('Pinned'), trans.__('With the runs that they came from')],
    ['needed', trans.__('In use'), trans.__('Active runs, schedules, exports, and the last day')],
    ['kept', trans.__('Other runs'), ''],
    ['removable', trans.__('Can be removed'), '']
  ] as const;
  return (
    <div>
      <div className="jp-slipway-Space-bar" aria-hidden>
        {shares.map(([share]) => (
          <span key={share} data-share={share} style={{ flexGrow: space[share].bytes }} />
        ))}
      </div>
      <table>
        <tbody>
          {shares.map(([share, label, help]) => (
            <tr key={share}>
              <td>
                <span className="jp-slipway-Space-swatch" data-share={share} />
              </td>
              <th scope="row">
                {label}
                <div className="jp-slipway-Muted">{help}</div>
              </th>
              <td>{space[share].runs > 0 && trans._n('%1 run', '%1 runs', space[share].runs)}</td>
              <td>{formatBytes(space[share].bytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
