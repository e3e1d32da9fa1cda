import React, { useState } from 'react';
import { StepOptions } from '../../contract/notebook';
import type { OutlineStep } from '../../contract/outline';
import { addEdge, type Edit, removeEdge, setStepOptions } from '../../core/notebook/edits';
import type { OptionChanges } from '../../core/notebook/saved-options';
import { type IEditedCell, namedCells, taggedName } from '../../core/notebook/step-starts';
import { readTags } from '../../core/notebook/tags';
import { Section } from '../common/controls';
import { usePart } from '../common/model';
import { useTrans } from '../common/view';
import { applyEdit } from '../steps/cells';
import type { IShownNotebook } from './model';
import { useNotebookOptions } from './notebook-options';
import { StepEdges } from './step-edges';
import { Outputs } from './step-outputs';
import { StepSettings } from './step-settings';
import { StepTraining } from './step-training';

interface IStepProps {
  notebook: IShownNotebook;
  steps: OutlineStep[];
  step: OutlineStep;
  onSelect(name: string): void;
}

/** What the selected step waits for, keeps and runs on. */
export function StepSections({ notebook, steps, step, onSelect }: IStepProps) {
  const trans = useTrans();
  const { source, outline, panel } = notebook;
  const { model } = panel.context;
  const isSole = steps.length === 1;
  const [isOpen, setOpen] = useState<boolean | null>(null);
  const headId = outline.state.cells[step.head ?? -1]?.id;
  // From the notebook itself: a field cannot wait for the outline to hear what was typed into it.
  const head = usePart(source, ({ cells }) => cells.find(({ id }) => id === headId));
  const isOwn = head && (isSole || namedCells([head]).length > 0);
  const options = isOwn ? StepOptions.safeParse(head.metadata.slipway ?? {}).data : undefined;
  const shared = useNotebookOptions(source)?.compute;

  const edit = (make: (cells: IEditedCell[], head: number) => Edit, typing = false) => {
    const now = source.state.cells;
    const index = now.findIndex(({ id }) => id === headId);
    if (index >= 0) {
      applyEdit(model, make(now, index), typing);
    }
  };
  const change = (changes: OptionChanges) =>
    edit(
      (now, index) => setStepOptions(now, index, changes),
      !changes.outputs && !('training' in changes) && !isChoice(changes.compute)
    );
  const name = taggedName(step.name);
  const { cells } = source.state;
  const starts = isOwn ? namedCells(cells) : [];
  const asked = starts
    .filter(start => start.name === name)
    .flatMap(({ cell }) => readTags(cells[cell].metadata.tags).prev);
  const headAt = cells.findIndex(({ id }) => id === headId);
  const above = starts.filter(({ cell }) => cell < headAt).map(start => start.name);

  const open =
    isOpen ?? (!isSole || asked.length > 0 || Boolean(options?.training ?? options?.compute.burst));
  return (
    <Section
      title={trans.__('Step')}
      summary={isSole ? trans.__('Outputs, retries') : step.name}
      open={open}
      onToggle={now => now !== open && setOpen(now)}
    >
      {open && (
        <fieldset className="jp-slipway-StepForm" disabled={model.readOnly}>
          {(!isSole || asked.length > 0) && (
            <StepEdges
              step={step}
              asked={[...new Set(asked)]}
              above={[...new Set(above)]}
              onSelect={onSelect}
              onAdd={from => edit((now, index) => addEdge(now, from, index))}
              onRemove={from => edit(now => removeEdge(now, from, name))}
            />
          )}
          {options ? (
            <>
              <Outputs
                key={`outputs ${headId}`}
                step={step}
                saved={options.outputs}
                onChange={outputs => change({ outputs })}
              />
              <StepTraining
                path={panel.context.path}
                step={step.name}
                training={options.training}
                onRemove={() => change({ training: null })}
              />
              <StepSettings
                stepId={headId}
                step={step}
                options={options}
                notebook={shared}
                isSole={isSole}
                onChange={change}
              />
            </>
          ) : (
            !isOwn &&
            !isSole && (
              <div className="jp-slipway-Muted">
                {trans.__('This step comes from another notebook; change it there.')}
              </div>
            )
          )}
        </fieldset>
      )}
    </Section>
  );
}

/** A target is chosen, not typed, and so is a step of its own in the undo history. */
function isChoice(compute: OptionChanges['compute'] = {}): boolean {
  return 'burst' in compute || 'overflow' in compute;
}
