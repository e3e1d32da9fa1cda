import type { INotebookModel } from '@jupyterlab/notebook';
import React from 'react';
import type { BurstTarget } from '../../contract/burst';
import { Compute } from '../../contract/notebook';
import type { Preview } from '../../contract/plan';
import { listed } from '../../core/format';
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
  // A target that fails is refused for that, whatever the image.
  const needsOne = (target?: BurstTarget) =>
    target?.defaultImage === null &&
    burst.state.health.get(target.name)?.value?.status !== 'failed';
  const bare = steps.filter(({ compute }) =>
    compute.burst
      ? !compute.image && !compute.burstImage && needsOne(burst.find(compute.burst))
      : !compute.image && packages?.proposal
  );
  const proposal = packages?.proposal ?? packages?.burstProposal;
  if (!bare.length || !proposal) {
    return null;
  }
  return showForm(workbench, {
    title:
      bare.length < steps.length
        ? trans.__('Which image for %1?', listed(bare.map(({ name }) => name)))
        : trans.__('Which image?'),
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
