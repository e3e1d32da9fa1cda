import { confirm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import type { Workbench } from '../shell/workbench';

export async function deleteExperiment({ client, lab }: Workbench, name: string): Promise<void> {
  const { trans } = lab;
  const isWanted = await confirm(
    trans.__('Delete the experiment %1?', name),
    trans.__(
      "Its trials stop, and Katib's results are deleted. Trials that are Slipway's runs stay in the list of runs. This cannot be undone."
    ),
    trans.__('Delete'),
    trans.__('Keep')
  );
  if (isWanted) {
    await withProgress(trans.__('Deleting…'), client.call('deleteTuning', { name }));
  }
}
