import type { Widget } from '@lumino/widgets';
import React, { useCallback, useEffect, useState } from 'react';
import type { PipelineRunDetail } from '../../contract/pipelines';
import { formatDuration } from '../../core/format';
import { isActive } from '../../core/runs/state';
import { Button, Empty, LinkButton, Notice } from '../common/controls';
import { useNow } from '../common/now';
import { Trouble } from '../common/trouble';
import { useWorkbench, View } from '../common/view';
import { Header, noticeKind } from '../run-page/header';
import { stateLabel } from '../runs/labels';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { WithPipelines } from './faults';
import { useRead } from './hooks';
import { RunSteps } from './run-steps';
import { readRun, Whereabouts } from './whereabouts';

const POLL_MS = 3000;

/** The page of a run as Pipelines knows it. The palette's commands read its state from `host`. */
export function createRunPage(workbench: Workbench, id: string, host: Widget): Widget {
  return new View(
    workbench,
    <div className="jp-slipway-RunPage jp-slipway-PipelinesPage">
      <WithPipelines>
        <Run id={id} host={host} />
      </WithPipelines>
    </div>
  );
}

function Run({ id, host }: { id: string; host: Widget }) {
  const { client, lab } = useWorkbench();
  const { app, trans } = lab;
  const [isOver, setOver] = useState(false);
  const read = useCallback(() => readRun(client, id), [client, id]);
  const { value, problem } = useRead(read, isOver ? null : POLL_MS);
  const run = value?.run;
  useEffect(() => {
    setOver(run === null || (run !== undefined && !isActive(run.state)));
    Object.assign(host.node.dataset, { state: run?.state ?? '', archived: run?.archived });
    if (run?.run) {
      Object.assign(host.node.dataset, { run: run.run, active: isActive(run.state) });
    }
    if (run) {
      host.title.label = trans.__('Run: %1', run.name);
      host.title.caption = run.id;
    }
  }, [host, trans, run]);
  return (
    <>
      {run && <RunHeader run={run} />}
      {run && <Whereabouts id={id} run={run} />}
      <Trouble message={problem?.message} stale={Boolean(run)} />
      {!value && !problem && <Empty>{trans.__('Loading…')}</Empty>}
      {run === null && (
        <Empty>
          {trans.__('Pipelines has no run %1. It was deleted, or is on another cluster.', id)}
        </Empty>
      )}
      {run?.run && (
        <Notice kind="info">
          {trans.__("It runs a notebook's steps.")}{' '}
          <LinkButton onClick={() => app.commands.execute(CommandIDs.openRun, { id: run.run })}>
            {trans.__('Show its cells, charts and files')}
          </LinkButton>
        </Notice>
      )}
      {run?.reason && <Notice kind={noticeKind(run.state)}>{run.reason}</Notice>}
      {run && <RunSteps run={run} />}
    </>
  );
}

function RunHeader({ run }: { run: PipelineRunDetail }) {
  const { app, trans } = useWorkbench().lab;
  const { id, name, state, created, duration } = run;
  const active = isActive(state);
  const now = useNow(active);
  const facts = [
    new Date(created).toLocaleString(),
    active ? formatDuration(now - created) : duration !== null && formatDuration(duration),
    run.recurringRun && trans.__('Started by a schedule')
  ];
  // One of ours is changed through its records, which Pipelines' own retry would pass by.
  const execute = (foreign: string, own: string) => () =>
    run.run ? app.commands.execute(own, { id: run.run }) : app.commands.execute(foreign, { id });
  return (
    <Header name={name} aside="" state={state} label={stateLabel(trans, state)} facts={facts}>
      {(state === 'failed' || state === 'cancelled') && (
        <Button primary onClick={execute(CommandIDs.retryPipelineRun, CommandIDs.retryRun)}>
          {trans.__('Retry')}
        </Button>
      )}
      <Button
        title={trans.__('A new run, with these parameters or others')}
        onClick={execute(
          CommandIDs.runPipelineAgain,
          run.parameters.length ? CommandIDs.runAgainWith : CommandIDs.runAgain
        )}
      >
        {trans.__('Run again…')}
      </Button>
      {active && (
        <Button onClick={execute(CommandIDs.cancelPipelineRun, CommandIDs.cancelRun)}>
          {trans.__('Cancel')}
        </Button>
      )}
    </Header>
  );
}
