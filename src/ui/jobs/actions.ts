import type { JobSummary } from '../../contract/jobs';
import { confirm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import type { Workbench } from '../shell/workbench';

type JobAction = 'suspendJob' | 'resumeJob' | 'cancelJob';

/** Ask, and then act on a job that may be somebody else's. Returns whether it was done. */
export async function changeJob(
  { client, lab: { trans } }: Workbench,
  action: JobAction,
  { kind, name }: Pick<JobSummary, 'kind' | 'name'>
): Promise<boolean> {
  const [title, effect, accept] = {
    suspendJob: [
      trans.__('Suspend this job?'),
      trans.__('Its pods are deleted with their logs, and it keeps only what it has saved.'),
      trans.__('Suspend job')
    ],
    resumeJob: [
      trans.__('Resume this job?'),
      trans.__("Its pods start again, and take their share of the namespace's quota."),
      trans.__('Resume job')
    ],
    cancelJob: [
      trans.__('Cancel this job?'),
      trans.__('Cancelling deletes it, with its pods and their logs. This cannot be undone.'),
      trans.__('Delete job')
    ]
  }[action];
  const whose = trans.__("%1 is not one of your runs, and may be somebody else's.", name);
  if (!(await confirm(title, `${whose} ${effect}`, accept, trans.__('Leave it')))) {
    return false;
  }
  await withProgress(trans.__('Changing the job…'), client.call(action, { kind, name }));
  return true;
}
