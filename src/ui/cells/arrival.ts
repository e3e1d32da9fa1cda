import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Arrived } from '../../contract/cells';
import { bringFiles } from '../runs/actions';
import type { Workbench } from '../shell/workbench';
import { chooseVariables } from './dialogs';
import { Aborted, askKernel, pythonKernel } from './kernel';

const MOST_ABORTS = 5;
const ABORTING_MS = 300;

/** Bring a run's files and variables. Null where the user chose to decide later. */
export async function arrive(
  workbench: Workbench,
  panel: NotebookPanel,
  id: string
): Promise<Arrived | null> {
  const { client, lab } = workbench;
  const meeting = await client.call('fetchVariables', { id });
  try {
    // First, because a variable may be an open file, or need a module that the cells wrote.
    if (meeting.hasFiles) {
      await bringFiles(workbench, id);
    }
    const [keep, replace]: string[][] = [[], []];
    for (let aborts = 0; ;) {
      const kernel = await pythonKernel(panel, lab.trans);
      const question = { kind: 'arrive', keep, replace } as const;
      const answer = await askKernel(kernel, meeting, question, lab.trans).catch(error =>
        error instanceof Aborted && ++aborts <= MOST_ABORTS ? null : Promise.reject(error)
      );
      if (answer?.kind === 'arrived') {
        return answer;
      } else if (answer?.kind === 'lacks-inputs') {
        await client.call('fetchVariables', { id, addInputsTo: meeting.ticket });
      } else if (answer?.kind === 'conflicts') {
        const replaced = await chooseVariables(workbench, panel.title.label, answer.conflicts);
        if (!replaced) {
          return null;
        }
        answer.conflicts.forEach(({ name }) => (replaced.has(name) ? replace : keep).push(name));
      } else {
        await new Promise(resolve => setTimeout(resolve, ABORTING_MS));
      }
    }
  } finally {
    void client.call('endMeeting', { ticket: meeting.ticket }).catch(() => undefined);
  }
}
