import type { INotebookModel } from '@jupyterlab/notebook';
import { type Compute, StepOptions } from '../../contract/notebook';
import type { OutlineStep } from '../../contract/outline';
import { setStepOptions } from '../../core/notebook/edits';
import { applyEdit, editedCells } from '../steps/cells';
import { setNotebookOptions } from './notebook-options';

/** Save where a step runs: with the step if it has a target of its own, else with the notebook. */
export function changePlace(
  model: INotebookModel,
  { head }: OutlineStep,
  compute: Partial<Pick<Compute, 'burst' | 'image'>>
): void {
  const cells = editedCells(model);
  const own = StepOptions.safeParse(cells[head ?? -1]?.metadata.slipway ?? {}).data;
  if (head !== null && own?.compute.burst) {
    applyEdit(model, setStepOptions(cells, head, { compute }));
  } else {
    setNotebookOptions(model, { compute });
  }
}
