import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import type { JobKind } from '../../contract/jobs';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import { Pages } from '../shell/pages';
import type { Registry } from '../shell/registry';

const ARGUMENTS = {
  kind: {
    type: 'string',
    description: 'Such as pytorchjob. Default: that of the job that is shown.'
  },
  name: { type: 'string', description: "The job's name." }
};

/** Commands for the training jobs that others submitted. */
export function addJobCommands(registry: Registry): void {
  const { lab, workbench } = registry;
  const { trans } = lab;
  const pages = new Pages(lab, 'slipway-jobs', CommandIDs.openJob);
  const act = registry.actor(() => import('./actions'));
  const jobOf = (args: Args) => {
    const { kind, name } = 'name' in args ? args : pages.shown;
    // The gateway refuses a kind that there is not.
    return typeof kind === 'string' && typeof name === 'string'
      ? { kind: kind as JobKind, name }
      : null;
  };

  registry.add(
    CommandIDs.openJob,
    {
      label: trans.__('Open Job'),
      execute: async args => {
        const job = jobOf(args);
        if (job) {
          const look = {
            id: WidgetIDs.job(job.kind, job.name),
            label: trans.__('Job: %1', job.name),
            args: job,
            data: job
          };
          await pages.show(look, async host =>
            (await import('./page')).createJobPage(await workbench(), { ...job, host })
          );
        }
      }
    },
    ARGUMENTS,
    false
  );
  for (const [action, label, suits] of [
    ['suspendJob', trans.__('Suspend Job…'), /pending|running/],
    ['resumeJob', trans.__('Resume Job…'), /paused/],
    ['cancelJob', trans.__('Cancel Job…'), /^(?!gone)./]
  ] as const) {
    registry.add(
      CommandIDs[action],
      {
        label,
        isEnabled: args => 'name' in args || suits.test(pages.shown.state ?? ''),
        execute: args => {
          const job = jobOf(args);
          return job && act((a, bench) => a.changeJob(bench, action, job));
        }
      },
      ARGUMENTS
    );
  }
}
