import type { Widget } from '@lumino/widgets';
import React from 'react';
import { isActive } from '../../core/runs/state';
import { Button, Empty, LinkButton } from '../common/controls';
import { useModel } from '../common/model';
import { keep, recallText } from '../common/page-memory';
import { Trouble } from '../common/trouble';
import { useWorkbench, View } from '../common/view';
import { OwnWhereabouts } from '../pipelines/whereabouts';
import { isResumable } from '../runs/resumable';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { RunHeader } from './header';
import { RunPageModel } from './model';
import { Outcome } from './outcome';
import { PlacementFacts } from './placement';
import { RunTabs } from './run-tabs';
import { RunSteps, StepHeader } from './steps';
import { TrainingFacts } from './training';

export function createRunPage(workbench: Workbench, id: string, host: Widget): Widget {
  const model = new RunPageModel(workbench, id);
  model.choose(recallText(host.id, 'step') ?? null);
  model.update({ tab: recallText(host.id, 'tab') ?? model.state.tab });
  const unsubscribe = model.subscribe(() => {
    const { run, step, tab } = model.state;
    keep(host.id, { step, tab });
    if (run) {
      host.title.label = workbench.lab.trans.__('Run: %1', run.name);
      host.title.caption = run.id;
      host.node.dataset.active = String(isActive(run.state));
      host.node.dataset.resumable = String(isResumable(run));
      host.node.dataset.state = run.state;
      host.node.dataset.suspendable = String(Boolean(run.suspendable));
    }
  });
  const view = new View(workbench, <RunPage model={model} id={id} host={host} />, model);
  view.disposed.connect(unsubscribe, view);
  const { wanted } = workbench;
  const showWanted = () => {
    const { place } = wanted.state;
    if (place?.id === id) {
      wanted.update({ place: null });
      model.choose(place.step);
      model.update({ tab: place.tab });
    }
  };
  view.disposed.connect(wanted.subscribe(showWanted), view);
  showWanted();
  return view;
}

function RunPage({ model, id, host }: { model: RunPageModel; id: string; host: Widget }) {
  const { app, trans } = useWorkbench().lab;
  const { run, failure, step, problem } = useModel(model);
  const chosen = run?.steps.find(({ name }) => name === step);
  return (
    <div className="jp-slipway-RunPage" data-state={run?.state}>
      {run && <RunHeader run={run} />}
      {(run?.pipelineRun ?? run?.schedule ?? run?.tuning) && (
        <div className="jp-slipway-Links">
          {run?.pipelineRun && <OwnWhereabouts id={run.pipelineRun} host={host} />}
          {run?.schedule && (
            <LinkButton
              onClick={() => app.commands.execute(CommandIDs.openSchedule, { id: run.schedule })}
            >
              {trans.__('Started by the schedule %1', run.schedule)}
            </LinkButton>
          )}
          {run?.tuning && (
            <LinkButton
              onClick={() => app.commands.execute(CommandIDs.openExperiment, { name: run.tuning })}
            >
              {trans.__('A trial of the experiment %1', run.tuning)}
            </LinkButton>
          )}
        </div>
      )}
      {run && <PlacementFacts run={run} />}
      {run && <TrainingFacts run={run} />}
      <Trouble message={problem} stale={run !== null} />
      {!run && problem && (
        <div className="jp-slipway-Actions">
          <Button onClick={() => app.commands.execute(CommandIDs.deleteRun, { id })}>
            {trans.__('Delete')}
          </Button>
        </div>
      )}
      {!run && !problem && <Empty>{trans.__('Loading…')}</Empty>}
      {run && <Outcome run={run} failedAt={failure?.failedAt} traceback={failure?.traceback} />}
      {run?.steps.length === 1 && <RunTabs run={run} model={model} />}
      {run && run.steps.length > 1 && (
        <div className="jp-slipway-Split">
          <RunSteps run={run} chosen={step} onChoose={name => model.choose(name)} />
          <section>
            {chosen && <StepHeader run={run} step={chosen} />}
            <RunTabs run={run} model={model} />
          </section>
        </div>
      )}
    </div>
  );
}
