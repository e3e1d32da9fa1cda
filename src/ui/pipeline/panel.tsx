import type { Widget } from '@lumino/widgets';
import React from 'react';
import { notebookName } from '../../core/format';
import { namedCells } from '../../core/notebook/step-starts';
import { Button, Empty, LinkButton } from '../common/controls';
import { useModel, usePart } from '../common/model';
import { useWorkbench, View } from '../common/view';
import { TargetPicker } from '../connection/target-picker';
import { DataSection } from '../data/section';
import { PackagesSection } from '../packages/section';
import { EnginePicker } from '../pipelines/engine';
import { SecretsSection } from '../secrets/section';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { suggestSteps } from '../steps/actions';
import { ComputeSection } from './compute';
import { type IShownNotebook, PipelineModel } from './model';
import { setNotebookOptions, useNotebookOptions } from './notebook-options';
import { ParametersSection } from './parameters';
import { RunButtons } from './run-buttons';
import type { ISectionProps } from './section-props';
import { Steps } from './steps';

export function createPipelinePanel(workbench: Workbench): Widget {
  const model = new PipelineModel(workbench);
  return new View(workbench, <PipelinePanel model={model} />, model);
}

function PipelinePanel({ model }: { model: PipelineModel }) {
  const { app, trans } = useWorkbench().lab;
  const panel = usePart(model, state => state.panel);
  const notebook = usePart(model, state => state.notebook);
  const isPipelineFile = usePart(model, state => state.isPipelineFile);
  return (
    <div className="jp-slipway-Panel jp-slipway-Pipeline">
      <h2>{trans.__('Pipeline')}</h2>
      {isPipelineFile ? (
        <Empty>{trans.__('An Elyra pipeline runs from its own tab.')}</Empty>
      ) : notebook ? (
        <React.Fragment key={notebook.panel.id}>
          <header>
            <Summary notebook={notebook} />
            <RunButtons plan={notebook.plan}>
              <Button
                title={trans.__('Run it as distributed training')}
                onClick={() =>
                  app.commands.execute(CommandIDs.train, { path: notebook.panel.context.path })
                }
              >
                {trans.__('Train…')}
              </Button>
              <Button
                title={trans.__('Search for its best parameters with Katib')}
                onClick={() =>
                  app.commands.execute(CommandIDs.tune, { path: notebook.panel.context.path })
                }
              >
                {trans.__('Tune…')}
              </Button>
              <Button
                title={trans.__('Run it on the cluster at set times')}
                onClick={() =>
                  app.commands.execute(CommandIDs.schedule, { path: notebook.panel.context.path })
                }
              >
                {trans.__('Schedule…')}
              </Button>
            </RunButtons>
          </header>
          <div className="jp-slipway-Pipeline-body">
            <TargetPicker />
            <EnginePicker outline={notebook.outline} />
            <Steps model={model} notebook={notebook} />
            <Options notebook={notebook} />
          </div>
        </React.Fragment>
      ) : (
        <Empty>{panel ? trans.__('Loading…') : trans.__('Open a notebook to run it.')}</Empty>
      )}
    </div>
  );
}

function Summary({ notebook: { panel, outline: model } }: { notebook: IShownNotebook }) {
  const workbench = useWorkbench();
  const { trans } = workbench.lab;
  const { outline, cells, problem } = useModel(model);
  const { path, model: document } = panel.context;
  const steps = outline?.steps ?? [];
  const isUncut = steps.length === 1 && steps[0].cells.length > 1 && !namedCells(cells).length;
  return (
    <div className="jp-slipway-Step">
      <strong title={path}>{notebookName(path)}</strong>
      <span className="jp-slipway-Muted">
        {!outline
          ? !problem && trans.__('Reading…')
          : steps.length === 1
            ? trans._n('One step of %1 cell', 'One step of %1 cells', steps[0].cells.length)
            : trans._n('%1 step', '%1 steps', steps.length)}
      </span>
      {isUncut && !document.readOnly && (
        <LinkButton
          title={trans.__("Cut it at its headings. A cell's context menu starts a step anywhere.")}
          onClick={() => suggestSteps(workbench, panel)}
        >
          {trans.__('Suggest steps')}
        </LinkButton>
      )}
    </div>
  );
}

function Options({ notebook: { panel, source, plan } }: { notebook: IShownNotebook }) {
  const { typed, preview, problem } = useModel(plan);
  const options = useNotebookOptions(source);
  const lacksImage = usePart(
    plan.outline,
    ({ outline }) => outline?.steps.some(({ compute }) => !compute.image && !compute.burst) ?? false
  );
  const { model } = panel.context;
  return (
    <>
      {preview && (
        <ParametersSection
          parameters={preview.parameters}
          typed={typed}
          onChange={(parameter, text) => plan.setParameter(parameter, text)}
        />
      )}
      {options && (
        <ComputeSection
          compute={options.compute}
          lacksImage={lacksImage}
          onChange={compute => setNotebookOptions(model, { compute })}
        />
      )}
      {options && (preview || problem) && (
        <WhatComesAlong
          plan={plan}
          preview={preview}
          options={options}
          onChange={changes => setNotebookOptions(model, changes)}
        />
      )}
    </>
  );
}

function WhatComesAlong(props: ISectionProps) {
  return (
    <>
      <DataSection {...props} />
      <PackagesSection {...props} />
      <SecretsSection {...props} />
    </>
  );
}
