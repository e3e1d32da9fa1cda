import React from 'react';
import type { Forecast, ScheduleEngine } from '../../contract/schedules';
import { Notice } from '../common/controls';
import { useTrans } from '../common/view';
import { clockChangeLabel, momentLabel } from './labels';

interface ITimesProps {
  forecast: Forecast;
  engine: ScheduleEngine;
  zone: string;
}

/** When a schedule will really run, and what a change of the clocks does to that. */
export function Times({ forecast, engine, zone }: ITimesProps) {
  const trans = useTrans();
  const { next, clockChanges, expressions } = forecast;
  const effects = clockChanges.map(change => clockChangeLabel(trans, change, zone)).filter(Boolean);
  return (
    <>
      {next.length > 0 && (
        <section aria-label={trans.__('Next runs')}>
          <h4>{trans.__('Next runs')}</h4>
          <ul className="jp-slipway-NextTimes">
            {next.map(time => (
              <li key={time}>
                <time dateTime={new Date(time).toISOString()}>{momentLabel(time, zone)}</time>
              </li>
            ))}
          </ul>
        </section>
      )}
      {effects.length > 0 ? (
        <Notice kind="info">
          {effects.join(' ')}
          {engine === 'pipelines' &&
            ` ${trans.__('Kubeflow Pipelines keeps time in UTC; after a change, Slipway offers to realign the schedule.')}`}
        </Notice>
      ) : (
        clockChanges.length > 0 && (
          <div className="jp-slipway-Muted">
            {trans.__('It keeps these times when the clocks change.')}
          </div>
        )
      )}
      {engine === 'pipelines' && expressions.length > 1 && (
        <div className="jp-slipway-Muted" title={expressions.join('\n')}>
          {trans.__(
            'In UTC this takes %1 recurring runs, which Slipway keeps as one schedule. Their runs can overlap.',
            expressions.length
          )}
        </div>
      )}
    </>
  );
}
