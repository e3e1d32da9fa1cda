import React, { type ReactNode } from 'react';
import type { RunDetail, RunState } from '../../contract/runs';
import { describeValues } from '../../core/plan/parameters';
import { isActive } from '../../core/runs/state';
import { isEventFile } from '../../core/tensorboards/event-files';
import { Button } from '../common/controls';
import { Mark, type MarkKind } from '../common/mark';
import { useNow } from '../common/now';
import { useWorkbench } from '../common/view';
import { burstStepsLabel, durationLabel, placeLabel, stateLabel } from '../runs/labels';
import { isResumable } from '../runs/resumable';
import { CommandIDs } from '../shell/ids';

interface IHeaderProps {
  name: string;
  aside: string;
  state: MarkKind;
  /** The state in words. */
  label: string;
  facts: (string | false | null)[];
  /** Its buttons. */
  children: ReactNode;
}

/** The top of the page of a run, a job or a managed object. */
export function Header({ name, aside, state, label, facts, children }: IHeaderProps) {
  return (
    <header>
      <div>
        <h2>
          {name} <span className="jp-slipway-Muted">{aside}</span>
        </h2>
        <div className="jp-slipway-RunPage-facts">
          <Mark kind={state} />
          <strong role="status">{label}</strong>
          <span className="jp-slipway-Muted">{facts.filter(Boolean).join(' · ')}</span>
        </div>
      </div>
      <div className="jp-slipway-Actions">{children}</div>
    </header>
  );
}

/** How the reason for a state is shown. */
export function noticeKind(state: RunState): 'error' | 'warning' | 'info' {
  return state === 'failed' ? 'error' : state === 'pending' ? 'warning' : 'info';
}

export function RunHeader({ run }: { run: RunDetail }) {
  const { app, trans } = useWorkbench().lab;
  const active = isActive(run.state);
  const facts = [
    placeLabel(trans, run),
    burstStepsLabel(trans, run),
    new Date(run.created).toLocaleString(),
    durationLabel(run, useNow(active))
  ];
  const execute = (command: string) => () => app.commands.execute(command, { id: run.id });
  return (
    <Header
      name={run.name}
      aside={describeValues(run.parameters).slice(0, 200)}
      state={run.state}
      label={stateLabel(trans, run.state)}
      facts={facts}
    >
      {run.suspendable && (
        <Button onClick={execute(CommandIDs.suspendRun)}>{trans.__('Suspend')}</Button>
      )}
      {isResumable(run) && (
        <Button
          primary
          title={
            run.state === 'paused'
              ? trans.__('Go on from where it paused')
              : trans.__(
                  'Retry: keep the steps that succeeded, and run the others with the same code'
                )
          }
          onClick={execute(CommandIDs.resumeRun)}
        >
          {trans.__('Resume')}
        </Button>
      )}
      {run.fromKernel && run.state === 'succeeded' && (
        <Button onClick={execute(CommandIDs.bringVariables)}>{trans.__('Bring variables')}</Button>
      )}
      <Button onClick={execute(CommandIDs.openExecutedNotebook)}>
        {trans.__('Open executed notebook')}
      </Button>
      {run.artifacts.some(({ type }) => type === null) && (
        <Button onClick={execute(CommandIDs.bringFiles)}>{trans.__('Bring files here')}</Button>
      )}
      {run.artifacts.some(({ name }) => isEventFile(name)) && (
        <Button onClick={execute(CommandIDs.runTensorboard)}>{trans.__('TensorBoard')}</Button>
      )}
      <Button
        title={trans.__('The same code, files and parameters as this run')}
        onClick={execute(CommandIDs.runAgain)}
      >
        {trans.__('Run again')}
      </Button>
      {run.declared.length > 0 && (
        <Button
          aria-label={trans.__('Run again with other parameters…')}
          title={trans.__('Run the same code and files again with other parameters')}
          onClick={execute(CommandIDs.runAgainWith)}
        >
          {trans.__('With other parameters…')}
        </Button>
      )}
      <Button onClick={execute(active ? CommandIDs.cancelRun : CommandIDs.deleteRun)}>
        {active ? trans.__('Cancel') : trans.__('Delete')}
      </Button>
    </Header>
  );
}
