import { NotebookPanel } from '@jupyterlab/notebook';
import type { Widget } from '@lumino/widgets';
import React from 'react';
import type { CellPlace, RunDetail } from '../../contract/runs';
import { isPipelineFile } from '../../core/elyra/file';
import { describeValues } from '../../core/plan/parameters';
import { isActive } from '../../core/runs/state';
import { Button, Empty, Notice, useNow } from '../common/controls';
import { Mark } from '../common/mark';
import { useModel } from '../common/model';
import { useTrans, useWorkbench, View } from '../common/view';
import { goToCell } from '../pipeline/document';
import { durationLabel, placeLabel, stateLabel } from '../runs/labels';
import { isResumable } from '../runs/resumable';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { Ansi } from './ansi';
import { ArtifactTable, Files } from './artifacts';
import { Log } from './log';
import { RunPageModel } from './model';
import { RunSteps, StepHeader } from './steps';
import { type ITab, TabBar } from './tab-bar';
import { Details, Events, Metrics, Yaml } from './tabs';

export function createRunPage(workbench: Workbench, id: string, host: Widget): Widget {
  const model = new RunPageModel(workbench, id);
  model.subscribe(() => {
    const { run } = model.state;
    if (run) {
      host.title.label = workbench.lab.trans.__('Run: %1', run.name);
      host.title.caption = run.id;
      host.node.dataset.active = String(isActive(run.state));
      host.node.dataset.resumable = String(isResumable(run));
    }
  });
  return new View(workbench, <RunPage model={model} id={id} />, model);
}

function RunPage({ model, id }: { model: RunPageModel; id: string }) {
  const { app, trans } = useWorkbench().lab;
  const { run, failure, step, problem } = useModel(model);
  const chosen = run?.steps.find(({ name }) => name === step);
  return (
    <div className="jp-slipway-RunPage" data-state={run?.state}>
      {run && <Header run={run} />}
      {problem && (
        <Notice kind={run ? 'warning' : 'error'}>
          {run && <strong>{trans.__('Stale.')} </strong>}
          {problem}
        </Notice>
      )}
      {!run && problem && (
        <div className="jp-slipway-Actions">
          <Button onClick={() => app.commands.execute(CommandIDs.deleteRun, { id })}>
            {trans.__('Delete')}
          </Button>
        </div>
      )}
      {!run && !problem && <Empty>{trans.__('Loading…')}</Empty>}
      {run && <Outcome run={run} failedAt={failure?.failedAt} traceback={failure?.traceback} />}
      {run?.steps.length === 1 && <Tabs run={run} model={model} />}
      {run && run.steps.length > 1 && (
        <div className="jp-slipway-Split">
          <RunSteps run={run} chosen={step} onChoose={name => model.choose(name)} />
          <section>
            {chosen && <StepHeader run={run} step={chosen} />}
            <Tabs run={run} model={model} />
          </section>
        </div>
      )}
    </div>
  );
}

function Header({ run }: { run: RunDetail }) {
  const { app, trans } = useWorkbench().lab;
  const active = isActive(run.state);
  const facts = [
    placeLabel(trans, run),
    new Date(run.created).toLocaleString(),
    durationLabel(run, useNow(active))
  ];
  const execute = (command: string) => () => app.commands.execute(command, { id: run.id });
  return (
    <header>
      <div>
        <h2>
          {run.name}{' '}
          <span className="jp-slipway-Muted">{describeValues(run.parameters).slice(0, 200)}</span>
        </h2>
        <div className="jp-slipway-RunPage-facts">
          <Mark kind={run.state} />
          <strong role="status">{stateLabel(trans, run.state)}</strong>
          <span className="jp-slipway-Muted">{facts.filter(Boolean).join(' · ')}</span>
        </div>
      </div>
      <div className="jp-slipway-Actions">
        {isResumable(run) && (
          <Button
            primary
            title={trans.__('Keep the steps that succeeded, and run the others with the same code')}
            onClick={execute(CommandIDs.resumeRun)}
          >
            {trans.__('Resume')}
          </Button>
        )}
        <Button onClick={execute(CommandIDs.openExecutedNotebook)}>
          {trans.__('Open executed notebook')}
        </Button>
        {run.artifacts.some(({ type }) => type === null) && (
          <Button onClick={execute(CommandIDs.bringFiles)}>{trans.__('Bring files here')}</Button>
        )}
        <Button
          title={trans.__('The same code, files and parameters as this run')}
          onClick={execute(CommandIDs.runAgain)}
        >
          {trans.__('Run again')}
        </Button>
        <Button onClick={execute(active ? CommandIDs.cancelRun : CommandIDs.deleteRun)}>
          {active ? trans.__('Cancel') : trans.__('Delete')}
        </Button>
      </div>
    </header>
  );
}

interface IOutcomeProps {
  run: RunDetail;
  failedAt?: CellPlace | null;
  traceback?: string;
}

function Outcome({ run: { state, reason, path, warnings }, failedAt, traceback }: IOutcomeProps) {
  const workbench = useWorkbench();
  const { trans, documents, app } = workbench.lab;
  const jump = async (notebook: string, place: CellPlace) => {
    if (!documents.findWidget(notebook, 'Notebook')) {
      await app.serviceManager.contents.get(notebook, { content: false }).catch(() => {
        throw new Error(
          trans.__('%1 was moved or deleted; the executed notebook still shows the cell.', notebook)
        );
      });
    }
    const panel = documents.openOrReveal(notebook, 'Notebook');
    if (panel instanceof NotebookPanel) {
      await panel.context.ready;
      const { cells } = panel.context.model.sharedModel;
      const isThere = cells.some(cell => cell.id === place.id || cell.source === place.source);
      if (!isThere && place.index >= cells.length) {
        throw new Error(
          trans.__(
            'The cell was deleted or is in another notebook; the executed notebook shows it.'
          )
        );
      }
      await goToCell(panel, place);
    }
  };
  return (
    <>
      {reason && (
        <Notice kind={state === 'failed' ? 'error' : state === 'pending' ? 'warning' : 'info'}>
          <div className="jp-slipway-Failure">
            <span>{reason}</span>
            {failedAt && path !== null && !isPipelineFile(path) && (
              <Button onClick={() => workbench.reporting(() => jump(path, failedAt))}>
                {trans.__('Go to cell')}
              </Button>
            )}
          </div>
          {traceback && (
            <div
              className="jp-slipway-Traceback jp-RenderedText"
              tabIndex={0}
              role="group"
              aria-label={trans.__('Traceback')}
            >
              <pre>
                <Ansi text={traceback} />
              </pre>
            </div>
          )}
        </Notice>
      )}
      {warnings.map(warning => (
        <Notice key={warning} kind="warning">
          {warning}
        </Notice>
      ))}
    </>
  );
}

function Tabs({ run, model }: { run: RunDetail; model: RunPageModel }) {
  const trans = useTrans();
  const { step } = useModel(model);
  const steps = run.steps.filter(({ name }) => step === null || name === step);
  const artifacts = run.artifacts.filter(artifact => step === null || artifact.step === step);
  const files = artifacts.filter(({ type }) => type === null);
  const outputs = artifacts.filter(({ type }) => type !== null);
  const metrics = steps.flatMap(one => Object.keys(one.metrics)).length;
  const whenRead = (content: React.ReactNode) =>
    step === null || step === run.step ? content : <Empty>{trans.__('Loading…')}</Empty>;
  const tabs: (ITab | false)[] = [
    { key: 'log', label: trans.__('Log'), content: <Log key={step} model={model} /> },
    metrics > 0 && {
      key: 'metrics',
      label: trans.__('Metrics (%1)', metrics),
      content: <Metrics run={run} steps={steps} />
    },
    {
      key: 'files',
      label: files.length ? trans.__('Files (%1)', files.length) : trans.__('Files'),
      content: <Files run={run} artifacts={files} />
    },
    outputs.length > 0 && {
      key: 'outputs',
      label: trans.__('Outputs (%1)', outputs.length),
      content: <ArtifactTable run={run} artifacts={outputs} />
    },
    {
      key: 'events',
      label: trans.__('Events'),
      content: whenRead(<Events run={run} steps={steps} />)
    },
    {
      key: 'details',
      label: trans.__('Details'),
      content: whenRead(<Details run={run} steps={steps} />)
    },
    {
      key: 'yaml',
      label: trans.__('YAML'),
      content:
        steps.length === 1 ? (
          whenRead(<Yaml run={run} />)
        ) : (
          <Empty>{trans.__('Choose a step to see its YAML.')}</Empty>
        )
    }
  ];
  return <TabBar tabs={tabs.filter(tab => tab !== false)} />;
}
