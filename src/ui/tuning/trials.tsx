import React, { useCallback, useState } from 'react';
import type { Trial, TuningDetail } from '../../contract/tuning';
import { formatDuration } from '../../core/format';
import { Button, Empty, LinkButton } from '../common/controls';
import { Mark } from '../common/mark';
import { useNow } from '../common/now';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { usePodsLog } from '../jobs/pods-log';
import { CommandIDs } from '../shell/ids';
import { readingLabel, TRIAL_MARKS, trialLabel, valueLabel } from './labels';

const PAGE = 200;

export function Trials({ tuning }: { tuning: TuningDetail }) {
  const { app, trans } = useWorkbench().lab;
  const { trials, dimensions, metric, best, goal } = tuning;
  const [isBestFirst, setBestFirst] = useState(true);
  const [limit, setLimit] = useState(PAGE);
  const [logged, setLogged] = useState<string | null>(null);
  const now = useNow(trials.some(({ finished }) => finished === null));
  const shown = trials.find(({ name }) => name === logged);
  if (shown) {
    return <TrialLog name={tuning.name} trial={shown} onClose={() => setLogged(null)} />;
  }
  if (trials.length === 0) {
    return <Empty>{trans.__('No trial has been made.')}</Empty>;
  }
  const rank = ({ objective }: Trial) =>
    typeof objective === 'number' ? objective * (goal === 'minimize' ? 1 : -1) : Number.MAX_VALUE;
  const sorted = isBestFirst ? [...trials].sort((a, b) => rank(a) - rank(b)) : trials;
  const others = [...new Set(trials.flatMap(({ metrics }) => Object.keys(metrics)))].sort();
  const direction = goal === 'minimize' ? 'ascending' : 'descending';
  return (
    <div className="jp-slipway-Tuning">
      <table className="jp-slipway-Table jp-slipway-Trials">
        <thead>
          <tr>
            <th aria-sort={isBestFirst ? undefined : 'ascending'}>
              <LinkButton title={trans.__('Oldest first')} onClick={() => setBestFirst(false)}>
                {trans.__('Trial')}
              </LinkButton>
            </th>
            <th>{trans.__('State')}</th>
            <th aria-sort={isBestFirst ? direction : undefined}>
              <LinkButton title={trans.__('Best first')} onClick={() => setBestFirst(true)}>
                {metric}
              </LinkButton>
            </th>
            {[...others, ...dimensions.map(({ name }) => name)].map((name, at) => (
              <th key={at}>{name}</th>
            ))}
            <th>{trans.__('Time')}</th>
            <th>{trans.__('Log')}</th>
            <th>{trans.__('Notes')}</th>
          </tr>
        </thead>
        <tbody>
          {sorted.slice(0, limit).map(trial => {
            const { name, state, objective, metrics, values, created, finished } = trial;
            return (
              <tr key={name} data-state={state}>
                <th scope="row">
                  {trial.isRun ? (
                    <LinkButton
                      title={trans.__('Open its run')}
                      onClick={() => app.commands.execute(CommandIDs.openRun, { id: name })}
                    >
                      {name}
                    </LinkButton>
                  ) : (
                    name
                  )}
                </th>
                <td>
                  <span className="jp-slipway-RunPage-facts">
                    <Mark kind={TRIAL_MARKS[state]} />
                    {trialLabel(trans, state)}
                  </span>
                </td>
                <td title={String(objective ?? '')}>{readingLabel(objective)}</td>
                {others.map(other => (
                  <td key={`metric ${other}`}>{readingLabel(metrics[other])}</td>
                ))}
                {dimensions.map(one => (
                  <td key={one.name} title={values[one.name]}>
                    {valueLabel(values[one.name])}
                  </td>
                ))}
                <td>{formatDuration((finished ?? now) - created)}</td>
                <td>
                  <LinkButton
                    aria-label={trans.__('Log of %1', name)}
                    onClick={() => setLogged(name)}
                  >
                    {trans.__('Log')}
                  </LinkButton>
                </td>
                <td className="jp-mod-wide">
                  {name === best?.trial && <strong>{trans.__('Best')} </strong>}
                  {trial.reason ?? trial.layers.join('\n')}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {trials.length > limit && (
        <LinkButton onClick={() => setLimit(limit + PAGE)}>{trans.__('Show more')}</LinkButton>
      )}
    </div>
  );
}

function TrialLog({ name, trial, onClose }: { name: string; trial: Trial; onClose(): void }) {
  const { client, lab } = useWorkbench();
  const { app, trans } = lab;
  const read = useCallback(
    (wanted: { replica?: string; seconds?: number }) =>
      client.call('trialLog', { name, trial: trial.name, ...wanted }),
    [client, name, trial.name]
  );
  const isOpen = trial.finished === null;
  const { view, output, problem } = usePodsLog(read, trial.pods, isOpen);
  return (
    <div className="jp-slipway-TrialLog">
      <div className="jp-slipway-Actions">
        <Button autoFocus onClick={onClose}>
          {trans.__('All trials')}
        </Button>
        {trial.isRun && (
          <Button onClick={() => app.commands.execute(CommandIDs.openRun, { id: trial.name })}>
            {trans.__('Open its run')}
          </Button>
        )}
        <strong>{trial.name}</strong>
      </div>
      <Trouble message={problem?.message} stale={output !== null} />
      {isOpen || trial.pods.length > 0 ? (
        view
      ) : (
        <Empty>
          {trial.isRun
            ? trans.__('Its pods are gone, but its run has the log.')
            : trans.__(
                'Its pods are gone, and their logs with them; Katib keeps them only where the trial template has "retain: true".'
              )}
        </Empty>
      )}
    </div>
  );
}
