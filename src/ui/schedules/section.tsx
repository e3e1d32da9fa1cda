import { closeIcon, refreshIcon } from '@jupyterlab/ui-components';
import React, { useEffect, useMemo, useState } from 'react';
import type { Schedule } from '../../contract/schedules';
import { Empty, IconButton, LinkButton, Notice, Section } from '../common/controls';
import { Mark } from '../common/mark';
import { useModel, usePart } from '../common/model';
import { Trouble } from '../common/trouble';
import { useVisible, useWorkbench } from '../common/view';
import { useFollowed } from '../resources/hooks';
import { stateLabel, timeLabel } from '../runs/labels';
import { CommandIDs } from '../shell/ids';
import { browserZone, driftLabel, momentLabel, timingLabel } from './labels';
import { openScheduledRun } from './model';

const POLL_MS = 15_000;
const PAGE = 20;

/** The namespace's schedules. It is there only with a cluster. */
export function SchedulesSection() {
  const { connection } = useModel(useWorkbench().connection);
  const { context, namespace } = connection?.chosen ?? {};
  return namespace && connection?.state !== 'none' ? (
    <Schedules key={`${context}/${namespace}`} />
  ) : null;
}

function Schedules() {
  const { client, connection: link, schedules: model, pipelines, lab } = useWorkbench();
  const fault = usePart(pipelines, state => state.link?.problem?.message);
  const { connection, lost } = useModel(link);
  const { open, revision } = useModel(model);
  const { trans } = lab;
  const [offset, setOffset] = useState(0);
  const read = useMemo(
    () => (open ? () => client.call('schedules', { offset, limit: PAGE }) : null),
    [client, open, offset]
  );
  const { value, problem, refresh } = useFollowed('schedules', read, null);
  // CronJobs are watched. Pipelines cannot be, and a schedule's next times pass.
  const hasPipelines = usePart(pipelines, state => state.link?.state !== 'none');
  const polls = useVisible() && open && (hasPipelines || Boolean(value?.schedules.length));
  useEffect(() => {
    const timer = polls ? setInterval(() => document.hidden || refresh(), POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [polls, refresh]);
  useEffect(() => void (revision && refresh()), [revision, refresh]);
  // A fault of Pipelines that comes or goes changes what can be listed.
  useEffect(() => void refresh(), [fault, refresh]);
  const enabled = value?.schedules.filter(schedule => schedule.enabled).length;
  // What the target picker or the Pipelines section says is not said again.
  const isSaid = (message?: string) =>
    Boolean(lost) || [connection?.problem?.message, fault].includes(message);
  const missing = value?.problems.filter(({ message }) => !isSaid(message)) ?? [];
  const isUnknown = Boolean(value ? value.problems.length : problem);
  return (
    <Section
      id="schedules"
      title={trans.__('Schedules')}
      summary={enabled && !offset && !value?.hasMore ? trans.__('%1 enabled', enabled) : ''}
      open={open}
      onToggle={isOpen => model.update({ open: isOpen })}
    >
      {!isSaid(problem?.message) && <Trouble message={problem?.message} stale={value !== null} />}
      {missing.map(({ engine, message }) => (
        <Notice key={engine} kind="warning">
          {engine === 'jobs'
            ? trans.__('CronJobs cannot be listed.')
            : trans.__('Recurring runs cannot be listed.')}{' '}
          {message}
        </Notice>
      ))}
      {!value?.schedules.length && missing.length === 0 && (
        <Empty>
          {isUnknown
            ? trans.__('They cannot be listed now.')
            : !value
              ? trans.__('Loading…')
              : offset
                ? trans.__('There are no older ones.')
                : trans.__('Nothing is scheduled. Press Schedule… in the Pipeline panel.')}
        </Empty>
      )}
      <ul className="jp-slipway-Runs">
        {value?.schedules.map(schedule => (
          <ScheduleRow key={schedule.id} schedule={schedule} />
        ))}
      </ul>
      {(offset > 0 || value?.hasMore) && (
        <div className="jp-slipway-Actions">
          {offset > 0 && (
            <LinkButton onClick={() => setOffset(offset - PAGE)}>
              {trans.__('Newer schedules')}
            </LinkButton>
          )}
          {value?.hasMore && (
            <LinkButton onClick={() => setOffset(offset + PAGE)}>
              {trans.__('Older schedules')}
            </LinkButton>
          )}
        </div>
      )}
    </Section>
  );
}

function ScheduleRow({ schedule }: { schedule: Schedule }) {
  const { lab, runs } = useWorkbench();
  const { app, trans } = lab;
  const { id, name, enabled, own, next, drift, problem } = schedule;
  const [isBusy, setBusy] = useState(false);
  // The run list hears of a run at once.
  const heard = usePart(runs, state =>
    [...(state.runs?.values() ?? [])]
      .filter(run => run.schedule === id && run.created >= (schedule.lastRun?.created ?? 0))
      .sort((a, b) => b.created - a.created)
      .at(0)
  );
  const last = heard ? { ...heard, pipelineRun: null } : schedule.lastRun;
  const execute = (command: string) => () => {
    if (!isBusy) {
      setBusy(true);
      void app.commands.execute(command, { id }).finally(() => setBusy(false));
    }
  };
  const coming = next.length
    ? trans.__('Next: %1', momentLabel(next[0], own?.zone ?? browserZone()))
    : trans.__('No more runs are due');
  const hint = (text: string, label: string, command: string) => (
    <div className="jp-slipway-ScheduleRow-line">
      <Mark kind="warning" />
      <span className="jp-slipway-Muted">
        {text} <LinkButton onClick={execute(command)}>{label}</LinkButton>
      </span>
    </div>
  );
  return (
    <li
      className="jp-slipway-ScheduleRow"
      data-schedule={id}
      data-enabled={enabled}
      aria-busy={isBusy}
    >
      <div className="jp-slipway-ScheduleRow-head">
        <input
          type="checkbox"
          role="switch"
          aria-label={trans.__('%1 is enabled', name)}
          title={enabled ? trans.__('Disable') : trans.__('Enable')}
          checked={enabled}
          onChange={execute(enabled ? CommandIDs.disableSchedule : CommandIDs.enableSchedule)}
        />
        <button
          type="button"
          className="jp-slipway-ScheduleRow-open"
          title={own?.path ?? id}
          onClick={execute(CommandIDs.openSchedule)}
        >
          <span className="jp-slipway-RunRow-name">{name}</span>
          <span className="jp-slipway-Muted">{timingLabel(trans, schedule)}</span>
          <span className="jp-slipway-Muted">{enabled ? coming : trans.__('Disabled')}</span>
          {!own && <span className="jp-slipway-Muted">{trans.__('Not made with Slipway')}</span>}
        </button>
        <span className="jp-slipway-RunRow-actions">
          {own?.path && (
            <IconButton
              icon={refreshIcon}
              label={trans.__('Update from notebook')}
              onClick={execute(CommandIDs.updateSchedule)}
            />
          )}
          <IconButton
            icon={closeIcon}
            label={trans.__('Delete')}
            onClick={execute(CommandIDs.deleteSchedule)}
          />
        </span>
      </div>
      {last && (
        <div className="jp-slipway-ScheduleRow-line jp-slipway-Muted">
          <Mark kind={last.state} />
          <LinkButton title={last.reason ?? undefined} onClick={() => openScheduledRun(lab, last)}>
            {trans.__(
              'Last run: %1, %2',
              stateLabel(trans, last.state),
              timeLabel(last.created, Date.now())
            )}
          </LinkButton>
        </div>
      )}
      {problem && hint(problem, trans.__('Details'), CommandIDs.openSchedule)}
      {drift !== 0 &&
        hint(driftLabel(trans, drift), trans.__('Realign'), CommandIDs.realignSchedule)}
      {own?.isOutdated &&
        hint(trans.__('The notebook has changed.'), trans.__('Update'), CommandIDs.updateSchedule)}
    </li>
  );
}
