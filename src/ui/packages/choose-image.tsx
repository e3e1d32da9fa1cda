import React from 'react';
import { Compute } from '../../contract/notebook';
import { computeProblems } from '../../core/plan/compute';
import { TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import { setNotebookOptions } from '../pipeline/notebook-options';
import type { Workbench } from '../shell/workbench';

/** Offer the proposed image, and save the choice in the notebook. Null if that is not open. */
export async function chooseImage(
  workbench: Workbench,
  path: string,
  proposal: string
): Promise<boolean | null> {
  const { notebooks, trans } = workbench.lab;
  const model = notebooks.find(({ context }) => context.path === path)?.context.model;
  if (!model || model.readOnly) {
    return null;
  }
  return showForm(workbench, {
    title: trans.__('Which image?'),
    accept: trans.__('Run'),
    initial: { image: proposal },
    focus: 'input',
    fields: ({ image }, change) => (
      <TextField
        label={trans.__('Image')}
        help={trans.__("%1 suits this kernel. The kernel's packages are added to it.", proposal)}
        value={image}
        onChange={typed => change({ image: typed })}
      />
    ),
    async submit(typed) {
      const { image } = Compute.parse(typed);
      const problem = image
        ? computeProblems(Compute.parse(typed)).image
        : trans.__('A run on the cluster needs an image; name one.');
      if (problem) {
        throw new Error(problem);
      }
      setNotebookOptions(model, { compute: { image } });
    }
  });
}
