import { closeIcon, refreshIcon, runIcon, stopIcon } from '@jupyterlab/ui-components';
import React from 'react';
import type { RunSummary } from '../../contract/runs';
import { describeValues } from '../../core/plan/parameters';
import { isActive, matchesSearch } from '../../core/runs/state';
import { Empty, IconButton, LinkButton, Notice, Section, TextInput } from '../common/controls';
import { wasUnfolded } from '../common/folds';
import { Mark } from '../common/mark';
import { useModel } from '../common/model';
import { useNow } from '../common/now';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import {
  burstStepsLabel,
  durationLabel,
  placeLabel,
  stateLabel,
  stepsLabel,
  timeLabel
} from './labels';
import { isResumable } from './resumable';

export function RunsSection() {
  const { runs: model, connection: link, lab } = useWorkbench();
  const { runs, search, more, problems, problem } = useModel(model);
  const { connection, lost } = useModel(link);
  const { trans } = lab;
  const shown = [...(runs?.values() ?? [])]
    .filter(run => matchesSearch(run, search))
    .sort((a, b) => b.created - a.created);
  // What the target picker above already says is not said again.
  const said = [connection?.problem?.message, connection?.storeProblem?.message];
  const messages = [problem, ...problems.map(({ message }) => message)].filter(
    text => text && !lost && !said.includes(text)
  );
  const isStale = ({ place }: RunSummary) =>
    Boolean(lost) || problems.some(({ target }) => target === place.kind);

  return (
    <Section id="runs" title={trans.__('Runs')} open={wasUnfolded('runs') ?? true}>
      <TextInput
        type="search"
        aria-label={trans.__('Search runs')}
        placeholder={trans.__('Name, state or parameter')}
        value={search}
        onChange={text => model.setSearch(text)}
      />
      {messages.map(message => (
        <Notice key={message} kind="warning">
          {message}
        </Notice>
      ))}
      {!runs && !problem && !lost && <Empty>{trans.__('Loading…')}</Empty>}
      {runs && shown.length === 0 && messages.length === 0 && (
        <Empty>
          {search
            ? trans.__('No run matches.')
            : trans.__('No runs yet. Open a notebook and press Run in the Pipeline panel.')}
        </Empty>
      )}
      <ul className="jp-slipway-Runs">
        {shown.map(run => (
          <RunRow key={run.id} run={run} stale={isActive(run.state) && isStale(run)} />
        ))}
      </ul>
      {more && (
        <LinkButton onClick={() => model.showMore()}>{trans.__('Show older runs')}</LinkButton>
      )}
    </Section>
  );
}

export function RunRow({ run, stale = false }: { run: RunSummary; stale?: boolean }) {
  const { app, trans } = useWorkbench().lab;
  const active = isActive(run.state);
  const now = useNow(active);
  const execute = (command: string) => () => app.commands.execute(command, { id: run.id });
  const state = stale
    ? trans.__('%1 (stale)', stateLabel(trans, run.state))
    : stateLabel(trans, run.state);
  return (
    <li
      className="jp-slipway-RunRow"
      data-run={run.id}
      data-state={run.state}
      data-active={active}
      data-suspendable={Boolean(run.suspendable)}
      data-resumable={isResumable(run)}
    >
      <button
        type="button"
        className="jp-slipway-RunRow-open"
        title={run.reason ?? run.id}
        onClick={execute(CommandIDs.openRun)}
      >
        <Mark kind={stale ? 'warning' : run.state} />
        <span className="jp-slipway-RunRow-name">{run.name}</span>
        <time className="jp-slipway-Muted">{timeLabel(run.created, now)}</time>
        <span className="jp-slipway-RunRow-facts jp-slipway-Muted">
          {[
            state,
            durationLabel(run, now),
            run.schedule && trans.__('Scheduled'),
            run.tuning && trans.__('Trial'),
            placeLabel(trans, run)
          ]
            .filter(Boolean)
            .join(' · ')}
        </span>
        {[
          stepsLabel(trans, run),
          burstStepsLabel(trans, run),
          describeValues(run.parameters),
          active && run.reason
        ].map(
          (text, index) =>
            text && (
              <span key={index} className="jp-slipway-RunRow-facts jp-slipway-Muted">
                {text}
              </span>
            )
        )}
      </button>
      <span className="jp-slipway-RunRow-actions">
        {isResumable(run) && (
          <IconButton
            icon={runIcon}
            label={trans.__('Resume')}
            onClick={execute(CommandIDs.resumeRun)}
          />
        )}
        <IconButton
          icon={refreshIcon}
          label={trans.__('Run again')}
          onClick={execute(CommandIDs.runAgain)}
        />
        {active ? (
          <IconButton
            icon={stopIcon}
            label={trans.__('Cancel')}
            onClick={execute(CommandIDs.cancelRun)}
          />
        ) : (
          <IconButton
            icon={closeIcon}
            label={trans.__('Delete')}
            onClick={execute(CommandIDs.deleteRun)}
          />
        )}
      </span>
    </li>
  );
}
