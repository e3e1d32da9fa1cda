import { PathExt } from '@jupyterlab/coreutils';
import { ManagedCommands } from '../managed/commands';
import { logoIcon } from '../shell/icons';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import { Pages } from '../shell/pages';
import type { Registry } from '../shell/registry';

const PATH = { type: 'string', description: 'A notebook. Default: the current one.' };

export function addTuningCommands(registry: Registry): void {
  const { trans, notebooks, browsers } = registry.lab;
  const icon = logoIcon.bindprops({ stylesheet: 'menuItem' });
  const act = registry.actor(() => import('./open'));
  const forms = new Pages(registry.lab, 'slipway-tune-forms', CommandIDs.tune);
  const show = (path: string) => {
    const label = trans.__('Tune %1', PathExt.basename(path));
    return forms.show(
      { id: WidgetIDs.tune(path), label, args: { path, from: 'layout' } },
      async host => (await import('./open')).createTuneForm(await registry.workbench(), path, host)
    );
  };
  const pathOf = ({ path, from }: Record<string, unknown>) => {
    if (typeof path === 'string') {
      return path;
    }
    const selected = [...(browsers?.tracker.currentWidget?.selectedItems() ?? [])];
    return from === 'files'
      ? selected.length === 1 && selected[0].path
      : notebooks.currentWidget?.context.path;
  };
  registry.add(
    CommandIDs.tune,
    {
      label: ({ from }) => (from ? trans.__('Tune with Slipway…') : trans.__('Tune…')),
      caption: trans.__("Search for the notebook's best parameters with Katib"),
      icon: ({ from }) => (from ? icon : undefined),
      isEnabled: args => Boolean(pathOf(args)),
      async execute(args) {
        const given = pathOf(args) || null;
        const path =
          args.from === 'layout' ? given : await act((a, bench) => a.prepareTuning(bench, given));
        if (path) {
          await show(path);
        }
      }
    },
    { path: PATH }
  );

  const commands = new ManagedCommands(registry, 'experiment');
  commands.addShow(CommandIDs.showExperiments, trans.__('Show Katib Experiments'));
  commands.addOpen(
    CommandIDs.openExperiment,
    trans.__('Open Katib Experiment'),
    name => trans.__('Experiment: %1', name),
    async (workbench, name) => (await import('./page')).createExperimentPage(workbench, name)
  );
  commands.addAction(
    CommandIDs.useBestParameters,
    trans.__('Use Best Parameters'),
    async (workbench, name, { path }) =>
      (await import('./best')).writeBest(workbench, name, typeof path === 'string' ? path : null),
    { path: { ...PATH, description: "Default: the experiment's notebook, else the current one." } }
  );
  commands.addAction(
    CommandIDs.deleteExperiment,
    trans.__('Delete Katib Experiment'),
    async (workbench, name) => (await import('./delete')).deleteExperiment(workbench, name)
  );
}
