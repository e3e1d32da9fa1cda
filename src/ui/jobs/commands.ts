import { WidgetTracker } from '@jupyterlab/apputils';
import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import type { JobKind } from '../../contract/jobs';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { LazyPanel } from '../shell/lazy-panel';
import { showPage } from '../shell/pages';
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
  const { app, trans, restorer } = lab;
  const pages = new WidgetTracker<LazyPanel>({ namespace: 'slipway-jobs' });
  const shown = () => pages.find(page => page === app.shell.currentWidget)?.node.dataset ?? {};
  const jobOf = (args: Args) => {
    const { kind, name } = 'name' in args ? args : shown();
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
            data: job
          };
          const page = showPage(lab, look, async host =>
            (await import('./page')).createJobPage(await workbench(), { ...job, host })
          );
          if (!pages.has(page)) {
            await pages.add(page);
          }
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
        isEnabled: args => 'name' in args || suits.test(shown().state ?? ''),
        execute: async args => {
          const job = jobOf(args);
          const [{ changeJob }, bench] = await Promise.all([import('./actions'), workbench()]);
          return job && bench.reporting(() => changeJob(bench, action, job));
        }
      },
      ARGUMENTS
    );
  }
  void restorer?.restore(pages, {
    command: CommandIDs.openJob,
    args: ({ node: { dataset } }) => ({ kind: dataset.kind, name: dataset.name }),
    name: page => page.id
  });
}
