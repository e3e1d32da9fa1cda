import type { DocumentRegistry } from '@jupyterlab/docregistry';
import type { Widget } from '@lumino/widgets';
import React from 'react';
import type { OutlineStep } from '../../contract/outline';
import { notebookName } from '../../core/format';
import { typedDuration } from '../../core/plan/duration';
import { Empty, LinkButton } from '../common/controls';
import { Facts } from '../common/facts';
import { useModel } from '../common/model';
import { useTrans, useWorkbench, View } from '../common/view';
import { TargetPicker } from '../connection/target-picker';
import { EdgeList } from '../graph/edge-list';
import { OutlineGraph } from '../graph/outline-graph';
import { OutlineModel } from '../outline/model';
import { Checks } from '../pipeline/checks';
import { ParametersSection } from '../pipeline/parameters';
import { PlanModel } from '../pipeline/plan-model';
import { RunButtons } from '../pipeline/run-buttons';
import { EnginePicker } from '../pipelines/engine';
import { stateLabel } from '../runs/labels';
import { useLatestRun } from '../runs/latest';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';

/** An Elyra pipeline as it would run. The file is only read. */
export function createPipelineFileView(
  workbench: Workbench,
  context: DocumentRegistry.Context
): Widget {
  const plan = new PlanModel(workbench, new OutlineModel(workbench.client, context, null));
  const view = new View(workbench, <PipelineFile plan={plan} />, plan);
  context.model.contentChanged.connect(plan.askAgain, plan);
  view.disposed.connect(() => context.model?.contentChanged.disconnect(plan.askAgain, plan), view);
  return view;
}

function PipelineFile({ plan }: { plan: PlanModel }) {
  const { lab, latestRuns } = useWorkbench();
  const { app, trans } = lab;
  const { outline, problem, chosen } = useModel(plan.outline);
  const { preview, typed } = useModel(plan);
  const { path, localPath } = plan.outline.context;
  const run = useLatestRun(latestRuns, localPath);
  const steps = (!problem && outline?.steps) || [];
  const selected = steps.find(({ name }) => name === chosen) ?? steps.at(0);
  const select = (name: string) => plan.outline.update({ chosen: name });
  return (
    <div className="jp-slipway-PipelineFile">
      <div className="jp-slipway-PipelineFile-main">
        <header>
          <h2>{notebookName(path)}</h2>
          <span className="jp-slipway-Muted">
            {steps.length
              ? trans._n('Elyra pipeline of %1 step', 'Elyra pipeline of %1 steps', steps.length)
              : trans.__('Elyra pipeline')}
          </span>{' '}
          {run && (
            <LinkButton onClick={() => app.commands.execute(CommandIDs.openRun, { id: run.id })}>
              {trans.__('Latest run: %1', stateLabel(trans, run.state))}
            </LinkButton>
          )}
        </header>
        <Checks plan={plan} />
        {!outline && !problem && <Empty>{trans.__('Reading…')}</Empty>}
        {outline && selected && (
          <div className="jp-slipway-Split">
            <nav>
              <OutlineGraph
                outline={outline}
                path={localPath}
                selected={selected.name}
                onSelect={select}
              />
            </nav>
            <Node step={selected} onSelect={select} />
          </div>
        )}
      </div>
      <aside className="jp-slipway-Panel jp-slipway-Pipeline">
        <header>
          <RunButtons plan={plan} />
        </header>
        <TargetPicker />
        <EnginePicker outline={plan.outline} />
        {preview && preview.parameters.length > 0 && (
          <ParametersSection
            parameters={preview.parameters}
            typed={typed}
            onChange={(parameter, text) => plan.setParameter(parameter, text)}
          />
        )}
      </aside>
    </div>
  );
}

function Node({ step, onSelect }: { step: OutlineStep; onSelect(name: string): void }) {
  const trans = useTrans();
  const { name, edges, compute, retries, timeout } = step;
  const names = (list: string[]) => list.join(', ') || null;
  return (
    <section aria-label={name}>
      <h3>{name}</h3>
      <Facts
        rows={[
          [trans.__('Waits for'), <EdgeList edges={edges} onSelect={onSelect} />],
          [trans.__('Runs on'), compute.burst],
          [trans.__('Image'), compute.image],
          [trans.__('CPU'), compute.cpu],
          [trans.__('Memory'), compute.memory],
          [trans.__('GPUs'), compute.gpus],
          [trans.__('Environment'), names(compute.env.map(variable => variable.name))],
          [trans.__('Secrets'), names(compute.secrets.map(secret => secret.name))],
          [trans.__('Volumes'), names(compute.volumes.map(volume => volume.claim))],
          [trans.__('Retries'), retries > 0 && String(retries)],
          [trans.__('Timeout'), timeout !== null && typedDuration(timeout)]
        ]}
      />
    </section>
  );
}
