import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import { listed } from '../../core/format';
import { LinkButton } from '../common/controls';
import { Mark, type MarkKind } from '../common/mark';
import { useModel } from '../common/model';
import { useNow } from '../common/now';
import { useTrans, useWorkbench } from '../common/view';
import { durationLabel } from '../runs/labels';
import { CommandIDs } from '../shell/ids';
import type { ITripState, Trip } from './trip';

const MOST_NAMES = 8;

/** The line between a cell and its output. One cell's speaks for the run; the others' are brief. */
export function Strip({ trip, cell }: { trip: Trip; cell: string }) {
  const trans = useTrans();
  const state = useModel(trip);
  const { cells, current, phase } = state;
  const hasRunAll = ['ready', 'returning', 'home'].includes(phase);
  const lead = hasRunAll ? cells.length - 1 : Math.max(cells.indexOf(current ?? ''), 0);
  const position = cells.indexOf(cell);
  if (position === lead) {
    return <Lead trip={trip} state={state} />;
  }
  const where = placeOf(trans, state);
  const [kind, text]: [MarkKind, string] =
    position < lead
      ? ['succeeded', trans.__('Ran on %1', where)]
      : phase === 'over'
        ? ['skipped', trans.__('Not run')]
        : ['waiting', trans.__('Waits its turn on %1', where)];
  return (
    <div className="jp-slipway-Trip jp-mod-brief">
      <Mark kind={kind} />
      <span>{text}</span>
    </div>
  );
}

function Lead({ trip, state }: { trip: Trip; state: ITripState }) {
  const { app, trans } = useWorkbench().lab;
  const { phase, run, arrived, notes, problem } = state;
  const now = useNow(phase === 'away');
  const [kind, headline] = headlineOf(trans, state);
  const execute = (command: string) => () => app.commands.execute(command, { id: run!.id });
  const reason = problem ?? (phase === 'away' || phase === 'over' ? run?.reason : null);
  return (
    <div className="jp-slipway-Trip" data-kind={kind} data-phase={phase}>
      <Mark kind={kind} />
      <div className="jp-slipway-Trip-text">
        <div>
          <strong role="status">{headline}</strong>{' '}
          <span className="jp-slipway-Muted">{run && durationLabel(run, now)}</span>
        </div>
        {reason && <div>{reason}</div>}
        {(phase === 'sending' || run?.state === 'pending') && (
          <Names label={trans.__('Takes along')} names={state.sent} />
        )}
        {phase === 'over' && <div>{trans.__('Nothing in the kernel has changed.')}</div>}
        {arrived && (
          <>
            <Names label={trans.__('Now in the kernel')} names={arrived.brought} />
            <Names label={trans.__('Deleted')} names={arrived.deleted} />
            <Names label={trans.__('Kept as yours')} names={arrived.kept} />
            {arrived.left.map(({ name, reason }) => (
              <div key={name}>{trans.__('%1 did not come back: %2.', name, reason)}</div>
            ))}
          </>
        )}
        {notes.map(note => (
          <div key={note} className="jp-slipway-Muted">
            {note}
          </div>
        ))}
      </div>
      <div className="jp-slipway-Trip-actions">
        {phase === 'ready' && (
          <LinkButton onClick={() => trip.bring()}>{trans.__('Bring variables')}</LinkButton>
        )}
        {run && (
          <LinkButton onClick={execute(CommandIDs.openRun)}>{trans.__('Open run')}</LinkButton>
        )}
        {phase === 'away' ? (
          <LinkButton onClick={execute(CommandIDs.cancelRun)}>{trans.__('Cancel')}</LinkButton>
        ) : (
          phase !== 'returning' && (
            <LinkButton onClick={() => trip.close()}>
              {run ? trans.__('Dismiss') : trans.__('Cancel')}
            </LinkButton>
          )
        )}
      </div>
    </div>
  );
}

function Names({ label, names }: { label: string; names: string[] }) {
  return names.length === 0 ? null : (
    <div title={names.join(', ')}>
      {label}: <code>{listed(names, MOST_NAMES)}</code>
    </div>
  );
}

function placeOf(trans: TranslationBundle, { run, target }: ITripState): string {
  const name = run ? (run.steps[0].burst ?? run.place.kind) : target;
  return name === 'local'
    ? trans.__('this machine')
    : name === 'cluster'
      ? trans.__('the cluster')
      : name;
}

function headlineOf(trans: TranslationBundle, state: ITripState): [MarkKind, string] {
  const { phase, run, arrived, problem } = state;
  const where = placeOf(trans, state);
  switch (phase) {
    case 'packing':
      return ['running', trans.__('Waiting for the kernel to pack the variables…')];
    case 'sending':
      return ['running', trans.__('Leaving for %1…', where)];
    case 'away':
      return run?.state === 'paused'
        ? ['paused', trans.__('Paused on %1', where)]
        : run?.state === 'pending'
          ? ['pending', trans.__('Starting on %1', where)]
          : ['running', trans.__('Running on %1', where)];
    case 'returning':
      return ['running', trans.__('Bringing the variables into the kernel…')];
    case 'ready':
      return ['warning', trans.__('Ran on %1; the variables are not in the kernel yet', where)];
    case 'home':
      return [arrived?.left.length ? 'warning' : 'succeeded', trans.__('Ran on %1', where)];
    case 'over':
      return run?.state === 'cancelled' && !problem
        ? ['cancelled', trans.__('Cancelled on %1', where)]
        : run?.state === 'failed'
          ? ['failed', trans.__('Failed on %1', where)]
          : ['warning', trans.__('Ended on %1', where)];
  }
}
