import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Widget } from '@lumino/widgets';
import React, { useState } from 'react';
import type { Preview } from '../../contract/plan';
import { notebookName } from '../../core/format';
import { computeProblems } from '../../core/plan/compute';
import { parameterProblem } from '../../core/plan/parameters';
import { Button, Empty, LinkButton, Notice } from '../common/controls';
import { useModel } from '../common/model';
import { useTrans, useWorkbench, View } from '../common/view';
import { TargetPicker } from '../connection/target-picker';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { ComputeSection } from './compute';
import { goToCell } from './document';
import { FilesSection } from './files';
import { PipelineModel } from './model';
import { ParametersSection } from './parameters';

const NO_FILES = { count: 0, bytes: 0, largest: [], held: [] };

export function createPipelinePanel(workbench: Workbench): Widget {
  const model = new PipelineModel(workbench);
  return new View(workbench, <PipelinePanel model={model} />, model);
}

function PipelinePanel({ model }: { model: PipelineModel }) {
  const trans = useTrans();
  const { panel } = useModel(model);
  return (
    <div className="jp-slipway-Panel jp-slipway-Pipeline">
      <h2>{trans.__('Pipeline')}</h2>
      {panel ? (
        <NotebookPlan key={panel.id} model={model} panel={panel} />
      ) : (
        <Empty>{trans.__('Open a notebook to run it.')}</Empty>
      )}
    </div>
  );
}

function NotebookPlan({ model, panel }: { model: PipelineModel; panel: NotebookPanel }) {
  const { lab, connection } = useWorkbench();
  const { trans, app } = lab;
  const { options, typed, preview, problem } = useModel(model);
  const { lost } = useModel(connection);
  const [starting, setStarting] = useState(false);
  const { path } = panel.context;
  const obstacle =
    Object.values(options ? computeProblems(options.compute) : {}).at(0) ??
    preview?.parameters
      .map(
        parameter =>
          Object.hasOwn(typed, parameter.name) && parameterProblem(parameter, typed[parameter.name])
      )
      .find(Boolean);
  const run = () => {
    setStarting(true);
    void app.commands.execute(CommandIDs.runNotebook, { path }).finally(() => setStarting(false));
  };
  return (
    <>
      <header>
        <div className="jp-slipway-Step">
          <strong title={path}>{notebookName(path)}</strong>
          <span className="jp-slipway-Muted">
            {preview
              ? trans._n(
                  'One step of %1 cell',
                  'One step of %1 cells',
                  preview.steps[0].cells.length
                )
              : !problem && trans.__('Reading…')}
          </span>
        </div>
        <Button
          primary
          disabled={starting || Boolean(obstacle)}
          title={obstacle || undefined}
          onClick={run}
        >
          {starting ? trans.__('Starting…') : trans.__('Run')}
        </Button>
        {obstacle && (
          <div className="jp-slipway-Muted">{trans.__('Correct the marked field to run.')}</div>
        )}
      </header>
      <div className="jp-slipway-Pipeline-body">
        {problem && problem !== lost?.message && <Notice kind="error">{problem}</Notice>}
        {preview && !problem && <Warnings warnings={preview.warnings} panel={panel} />}
        <TargetPicker />
        {preview && (
          <ParametersSection
            parameters={preview.parameters}
            typed={typed}
            onChange={(parameter, text) => model.setParameter(parameter, text)}
          />
        )}
        {options && (
          <ComputeSection
            compute={options.compute}
            onChange={compute => model.setOptions({ compute })}
          />
        )}
        {options && (preview || problem) && (
          <FilesSection
            files={preview?.files ?? NO_FILES}
            include={options.include}
            onChange={include => model.setOptions({ include })}
          />
        )}
      </div>
    </>
  );
}

function Warnings({ warnings, panel }: Pick<Preview, 'warnings'> & { panel: NotebookPanel }) {
  const { app, trans } = useWorkbench().lab;
  const show = (index: number) => {
    app.shell.activateById(panel.id);
    void goToCell(panel, { index });
  };
  return (
    <>
      {warnings.map(({ message, cell }) => (
        <Notice key={message} kind="warning">
          {message}{' '}
          {cell !== undefined && (
            <LinkButton onClick={() => show(cell)}>{trans.__('Go to cell')}</LinkButton>
          )}
        </Notice>
      ))}
    </>
  );
}
