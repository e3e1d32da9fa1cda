import { NotebookPanel } from '@jupyterlab/notebook';
import type { Widget } from '@lumino/widgets';
import React, { useId, useState } from 'react';
import type { CellPlace, RunDetail } from '../../contract/runs';
import { describeValues } from '../../core/plan/parameters';
import { isActive } from '../../core/runs/state';
import { Button, Empty, Notice, useNow } from '../common/controls';
import { Mark } from '../common/mark';
import { useModel } from '../common/model';
import { useTrans, useWorkbench, View } from '../common/view';
import { goToCell } from '../pipeline/document';
import { durationLabel, placeLabel, stateLabel } from '../runs/labels';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { Ansi } from './ansi';
import { Log } from './log';
import { RunPageModel } from './model';
import { Details, Events, Files, Yaml } from './tabs';

export function createRunPage(workbench: Workbench, id: string, host: Widget): Widget {
  const model = new RunPageModel(workbench, id);
  model.subscribe(() => {
    const { run } = model.state;
    if (run) {
      host.title.label = workbench.lab.trans.__('Run: %1', run.name);
      host.title.caption = run.id;
      host.node.dataset.active = String(isActive(run.state));
    }
  });
  return new View(workbench, <RunPage model={model} id={id} />, model);
}

function RunPage({ model, id }: { model: RunPageModel; id: string }) {
  const { app, trans } = useWorkbench().lab;
  const { run, problem } = useModel(model);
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
      {run && <Outcome run={run} />}
      {run && <Tabs run={run} model={model} />}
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
        <Button onClick={execute(CommandIDs.openExecutedNotebook)}>
          {trans.__('Open executed notebook')}
        </Button>
        {run.artifacts.length > 0 && (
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

function Outcome({
  run: { state, reason, failedAt, traceback, path, warnings }
}: {
  run: RunDetail;
}) {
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
      await goToCell(panel, place);
    }
  };
  return (
    <>
      {reason && (
        <Notice kind={state === 'failed' ? 'error' : state === 'pending' ? 'warning' : 'info'}>
          <div className="jp-slipway-Failure">
            <span>{reason}</span>
            {failedAt && path !== null && (
              <Button onClick={() => workbench.reporting(() => jump(path, failedAt))}>
                {trans.__('Go to cell')}
              </Button>
            )}
          </div>
          {state === 'failed' && traceback && (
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
  const [current, setCurrent] = useState(0);
  const id = useId();
  const files = run.artifacts.length;
  const tabs: [string, React.ReactNode][] = [
    [trans.__('Log'), <Log model={model} />],
    [files ? trans.__('Files (%1)', files) : trans.__('Files'), <Files run={run} />],
    [trans.__('Events'), <Events run={run} />],
    [trans.__('Details'), <Details run={run} />],
    [trans.__('YAML'), <Yaml run={run} />]
  ];
  const step = ({ key, currentTarget }: React.KeyboardEvent) => {
    const by = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[key];
    if (by) {
      const next = (current + by) % tabs.length;
      setCurrent(next);
      (currentTarget.children[next] as HTMLElement).focus();
    }
  };
  return (
    <>
      <div className="jp-slipway-Tabs" role="tablist" onKeyDown={step}>
        {tabs.map(([label], index) => (
          <button
            key={index}
            id={`${id}-${index}`}
            type="button"
            role="tab"
            aria-selected={index === current}
            tabIndex={index === current ? 0 : -1}
            onClick={() => setCurrent(index)}
          >
            {label}
          </button>
        ))}
      </div>
      <div
        className="jp-slipway-TabPanel"
        role="tabpanel"
        aria-labelledby={`${id}-${current}`}
        tabIndex={current ? 0 : undefined}
      >
        {tabs[current][1]}
      </div>
    </>
  );
}
