import type { INotebookModel } from '@jupyterlab/notebook';
import React from 'react';
import { Compute } from '../../contract/notebook';
import type { Preview } from '../../contract/plan';
import { computeProblems } from '../../core/plan/compute';
import { TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import { changePlace } from '../pipeline/place';
import type { Workbench } from '../shell/workbench';

/** Offer an image for the steps that have none, and save the choice. Null if all have one. */
export async function chooseImage(
  workbench: Workbench,
  model: INotebookModel,
  { steps, packages }: Preview
): Promise<boolean | null> {
  const { burst, lab } = workbench;
  const { trans } = lab;
  const bare = steps.filter(({ compute }) =>
    compute.burst
      ? !compute.image && !compute.burstImage && burst.find(compute.burst)?.defaultImage === null
      : !compute.image && packages?.proposal
  );
  const proposal = packages?.proposal ?? packages?.burstProposal;
  if (!bare.length || !proposal) {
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
      bare.forEach(step => changePlace(model, step, { image }));
    }
  });
}
