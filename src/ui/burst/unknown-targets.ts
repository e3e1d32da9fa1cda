import { Dialog, showDialog } from '@jupyterlab/apputils';
import type { INotebookModel } from '@jupyterlab/notebook';
import type { Preview } from '../../contract/plan';
import { listed } from '../../core/format';
import { changePlace } from '../pipeline/place';
import type { Workbench } from '../shell/workbench';
import { addTarget } from './actions';

/**
 * A notebook from elsewhere may send steps to a target that is not set up here. This asks what to
 * do instead, and saves the answer in the notebook. Null if there is nothing to ask.
 */
export async function replaceUnknownTarget(
  workbench: Workbench,
  model: INotebookModel,
  { steps }: Preview,
  runTarget: string | undefined
): Promise<boolean | null> {
  const { burst, lab } = workbench;
  const { trans } = lab;
  const named = steps.flatMap(({ compute }) => compute.burst || []);
  await (named.length > 0 && burst.read());
  const { list, problem } = burst.state;
  const name = named.find(one => one !== runTarget && !burst.find(one));
  if (!name || !list || (problem ?? list.problem)) {
    return null;
  }
  const sent = steps.filter(({ compute }) => compute.burst === name);
  const { button } = await showDialog({
    title: trans.__('There is no burst target %1', name),
    body: trans._n(
      "The step %2 is set to run there. Add that target, or change the step to run on the run's target.",
      "The steps %2 are set to run there. Add that target, or change them to run on the run's target.",
      sent.length,
      listed(sent.map(step => step.name))
    ),
    buttons: [
      Dialog.cancelButton(),
      Dialog.okButton({ label: trans.__('Run without it') }),
      Dialog.okButton({ label: trans.__('Add burst target…'), actions: ['add'] })
    ]
  });
  const instead = button.actions.length ? await addTarget(workbench, name) : '';
  if (!button.accept || instead === undefined) {
    return false;
  }
  sent.forEach(step => changePlace(model, step, { burst: instead }));
  return true;
}
