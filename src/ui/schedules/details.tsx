import React from 'react';
import type { Schedule } from '../../contract/schedules';
import { Notice } from '../common/controls';
import { useTrans } from '../common/view';
import { stateLabel } from '../runs/labels';
import { Inputs } from './inputs';
import { browserZone, driftLabel, engineLabel, momentLabel, timingLabel } from './labels';
import { Times } from './times';

/** All that is known of a schedule that exists. */
export function Details({ schedule }: { schedule: Schedule }) {
  const trans = useTrans();
  const { own, engine, enabled, drift, problem, lastRun } = schedule;
  const zone = own?.zone ?? browserZone();
  const warnings = [
    problem,
    drift !== 0 && driftLabel(trans, drift),
    own?.isOutdated && trans.__('The notebook has changed since its code was frozen.'),
    own &&
      !own.path &&
      trans.__('The notebook is no longer at %1. Runs go on without it.', own.source),
    ...(own?.notes ?? [])
  ].flatMap(text => text || []);
  const last =
    lastRun && [momentLabel(lastRun.created, zone), stateLabel(trans, lastRun.state)].join(' · ');
  const facts = [
    [trans.__('Repeats'), timingLabel(trans, schedule)],
    [trans.__('State'), enabled ? trans.__('Enabled') : trans.__('Disabled')],
    [trans.__('Started by'), engineLabel(trans, engine)],
    [trans.__('Notebook'), own?.path],
    [trans.__('Frozen on'), own && momentLabel(own.updated, zone)],
    [trans.__('Last run'), last ?? trans.__('None yet')],
    [trans.__('Reason'), lastRun?.reason],
    [trans.__('Id'), schedule.id]
  ].filter(([, value]) => value);
  return (
    <div className="jp-slipway-Form">
      {warnings.map(warning => (
        <Notice key={warning} kind="warning">
          {warning}
        </Notice>
      ))}
      <div className="jp-slipway-Sheet jp-slipway-ScheduleSheet">
        <div>
          <dl className="jp-slipway-ScheduleInputs">
            {facts.map(([name, value]) => (
              <React.Fragment key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </React.Fragment>
            ))}
          </dl>
          <Times forecast={schedule} engine={engine} zone={zone} />
        </div>
        <div>
          {own ? (
            <Inputs inputs={own.inputs} />
          ) : (
            <Notice kind="info">
              {trans.__(
                'It was not made with Slipway, so its inputs are unknown. Its next runs are shown in your time zone.'
              )}
            </Notice>
          )}
        </div>
      </div>
    </div>
  );
}
