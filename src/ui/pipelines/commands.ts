import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import { Pages } from '../shell/pages';
import type { Registry } from '../shell/registry';

const RUN_ARGUMENTS = {
  id: { type: 'string', description: "The run's id in Pipelines. Default: the run that is shown." }
};

/** Commands for browsing Kubeflow Pipelines, for the runs in it, and for the connection to it. */
export function addPipelinesCommands(registry: Registry): void {
  const { lab, workbench } = registry;
  const { app, trans } = lab;
  const act = registry.actor(() => import('./actions'));

  const browsers = new Pages(lab, 'slipway-pipelines', CommandIDs.browsePipelines);
  const runPages = new Pages(lab, 'slipway-pipeline-runs', CommandIDs.openPipelineRun);

  const tabs = new Map([
    ['runs', trans.__('Browse Runs in Kubeflow Pipelines')],
    ['experiments', trans.__('Browse Experiments')],
    ['published', trans.__('Browse Published Pipelines')]
  ]);
  registry.add(
    CommandIDs.browsePipelines,
    {
      label: ({ tab }) => tabs.get(String(tab)) ?? trans.__('Browse Kubeflow Pipelines'),
      execute: async ({ tab }) => {
        if (typeof tab === 'string') {
          (await workbench()).pipelines.update({ tab });
        }
        const look = { id: WidgetIDs.pipelines, label: trans.__('Pipelines') };
        await browsers.show(look, async () =>
          (await import('./page')).createBrowser(await workbench())
        );
      }
    },
    { tab: { enum: [...tabs.keys()], description: 'Default: the one that was shown last.' } },
    false
  );
  tabs.forEach((_, tab) => registry.list(CommandIDs.browsePipelines, { tab }));
  registry.add(
    CommandIDs.startPipeline,
    {
      label: trans.__('Run a Published Pipeline…'),
      execute: ({ id }) =>
        typeof id === 'string'
          ? act((a, bench) => a.startNewestVersion(bench, id))
          : app.commands.execute(CommandIDs.browsePipelines, { tab: 'published' })
    },
    { id: { type: 'string', description: "The pipeline's id. Without it, they are listed." } }
  );
  for (const [command, label, action] of [
    [CommandIDs.createExperiment, trans.__('New Experiment…'), 'createExperiment'],
    [CommandIDs.signInPipelines, trans.__('Sign In to Kubeflow Pipelines…'), 'signIn'],
    [CommandIDs.signOutPipelines, trans.__('Sign Out of Kubeflow Pipelines'), 'signOut'],
    [CommandIDs.showPodDefault, trans.__('Get a Token for Kubeflow Pipelines…'), 'showPodDefault']
  ] as const) {
    registry.add(command, { label, execute: () => act<unknown>((a, bench) => a[action](bench)) });
  }

  /** The page of one of our runs has `run` too, and commands of its own for all but archiving. */
  const shown = () => app.shell.currentWidget?.node.dataset ?? {};
  const idOf = ({ id }: Args) => (typeof id === 'string' ? id : shown().pipelineRun);
  registry.add(
    CommandIDs.openPipelineRun,
    {
      label: trans.__('Open Pipelines Run'),
      execute: args => {
        const id = idOf(args);
        return (
          id &&
          runPages.show(
            { id: WidgetIDs.pipelineRun(id), label: id, args: { id }, data: { pipelineRun: id } },
            async host => (await import('./run-page')).createRunPage(await workbench(), id, host)
          )
        );
      }
    },
    RUN_ARGUMENTS,
    false
  );
  const addForRun = (
    command: string,
    label: string,
    action: 'cancelRun' | 'retryRun' | 'runPipelineAgain' | 'archiveRun' | 'restoreRun',
    suits: (page: DOMStringMap) => boolean
  ) =>
    registry.add(
      command,
      {
        label,
        isEnabled: args => Boolean(idOf(args)) && ('id' in args || suits(shown())),
        execute: args => {
          const id = idOf(args);
          return id && act<unknown>((a, bench) => a[action](bench, id));
        }
      },
      RUN_ARGUMENTS
    );
  const isForeign = (states: RegExp) => (page: DOMStringMap) =>
    !page.run && states.test(page.state ?? '');
  addForRun(
    CommandIDs.cancelPipelineRun,
    trans.__('Cancel Pipelines Run…'),
    'cancelRun',
    isForeign(/pending|running|paused/)
  );
  addForRun(
    CommandIDs.retryPipelineRun,
    trans.__('Retry Pipelines Run…'),
    'retryRun',
    isForeign(/failed|cancelled/)
  );
  addForRun(
    CommandIDs.runPipelineAgain,
    trans.__('Run Pipelines Run Again…'),
    'runPipelineAgain',
    isForeign(/./)
  );
  addForRun(
    CommandIDs.archivePipelineRun,
    trans.__('Archive Run'),
    'archiveRun',
    ({ archived }) => archived === 'false'
  );
  addForRun(
    CommandIDs.restorePipelineRun,
    trans.__('Restore Archived Run'),
    'restoreRun',
    ({ archived }) => archived === 'true'
  );
}
