import React from 'react';
import type { OutlineStep } from '../../contract/outline';
import { LinkButton, Section } from '../common/controls';
import { useModel, usePart } from '../common/model';
import { useWorkbench } from '../common/view';
import { OutlineGraph } from '../graph/outline-graph';
import { useLatestRun } from '../runs/latest';
import { stateLabel } from '../runs/labels';
import { DeploySection } from '../serving/last-step';
import { CommandIDs } from '../shell/ids';
import { Checks } from './checks';
import { goToCell } from './go-to-cell';
import type { IShownNotebook, PipelineModel } from './model';
import { useNotebookOptions } from './notebook-options';
import { StepSections } from './step';

/** The graph, the checks, and the step that is selected. */
export function Steps({ model, notebook }: { model: PipelineModel; notebook: IShownNotebook }) {
  const { lab, latestRuns } = useWorkbench();
  const { app, trans } = lab;
  const { panel, plan } = notebook;
  const { outline, cells, chosen } = useModel(notebook.outline);
  const activeCell = usePart(model, state => state.activeCell);
  const run = useLatestRun(latestRuns, panel.context.localPath);
  const options = useNotebookOptions(notebook.source);
  const steps = outline?.steps ?? [];
  const selected =
    steps.find(({ name }) => name === chosen) ??
    stepAt(
      steps,
      cells.findIndex(({ id }) => id === activeCell)
    );

  const select = (name: string) => notebook.outline.update({ chosen: name });
  const show = (index: number | null | undefined, line?: number) => {
    const cell = cells[index ?? -1];
    if (cell) {
      app.shell.activateById(panel.id);
      void goToCell(panel, { index: index!, id: cell.id, line });
    }
  };
  return (
    <>
      {outline && steps.length > 1 && (
        <Section title={trans.__('Steps')} open>
          <OutlineGraph
            outline={outline}
            path={panel.context.localPath}
            selected={selected?.name ?? null}
            onSelect={select}
            onOpen={name => show(steps.find(step => step.name === name)?.head)}
          />
          {run && (
            <LinkButton onClick={() => app.commands.execute(CommandIDs.openRun, { id: run.id })}>
              {trans.__('Latest run: %1', stateLabel(trans, run.state))}
            </LinkButton>
          )}
        </Section>
      )}
      <Checks plan={plan} onShow={({ cell, line }) => show(cell, line)} />
      {selected && (
        <StepSections notebook={notebook} steps={steps} step={selected} onSelect={select} />
      )}
      {options && steps.length > 0 && (
        <DeploySection
          path={panel.context.path}
          model={panel.context.model}
          steps={steps}
          saved={options.deploy}
        />
      )}
    </>
  );
}

/** The step that runs a cell; for prose or a shared cell, the next one to start. */
function stepAt(steps: OutlineStep[], cell: number): OutlineStep | undefined {
  return (
    steps.find(({ cells, head }) => head === cell || cells.includes(cell)) ??
    steps.find(({ cells, head }) => (cells.at(-1) ?? head ?? -1) > cell) ??
    steps.at(-1)
  );
}
