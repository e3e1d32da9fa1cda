import { ManagedCommands } from '../managed/commands';
import { CommandIDs } from '../shell/ids';
import type { Registry } from '../shell/registry';

export function addServingCommands(registry: Registry): void {
  const { app, trans } = registry.lab;
  const commands = new ManagedCommands(registry, 'inferenceservice');
  const actions = () => import('./actions');

  commands.addShow(CommandIDs.showModels, trans.__('Show Served Models'));
  commands.addOpen(
    CommandIDs.openModel,
    trans.__('Open Served Model'),
    name => trans.__('Served: %1', name),
    async (workbench, name) => (await import('./page')).createModelPage(workbench, name)
  );
  commands.addAction(
    CommandIDs.updateModel,
    trans.__('Update Served Model…'),
    async (bench, name) => (await actions()).updateModel(bench, name)
  );
  commands.addAction(
    CommandIDs.deleteModel,
    trans.__('Delete Served Model…'),
    async (bench, name) => (await actions()).deleteModel(bench, name)
  );

  const dataOf = (from: unknown) =>
    (from === 'menu'
      ? app.contextMenuHitTest(node => Boolean(node.dataset.artifact))
      : app.shell.currentWidget?.node.querySelector<HTMLElement>('[data-artifact]')
    )?.dataset;
  registry.add(
    CommandIDs.deploy,
    {
      label: trans.__('Deploy Model…'),
      isVisible: ({ from }) => from !== 'menu' || dataOf(from)?.deployable === 'true',
      execute: async ({ id, from }) => {
        const shown = dataOf(from);
        const chosen =
          typeof id === 'string' ? id : shown?.deployable === 'true' ? shown.artifact : undefined;
        const [{ deployArtifact }, bench] = await Promise.all([actions(), registry.workbench()]);
        return bench.reporting(() => deployArtifact(bench, chosen));
      }
    },
    {
      id: {
        type: 'string',
        description: 'An artifact. Default: the one that is shown, or it asks.'
      }
    }
  );
}
