import { shownItem } from '../artifacts/commands';
import { ManagedCommands } from '../managed/commands';
import { CommandIDs } from '../shell/ids';
import type { Registry } from '../shell/registry';

export function addServingCommands(registry: Registry): void {
  const { trans } = registry.lab;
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

  const dataOf = (from: unknown) => shownItem(registry.lab, from);
  registry.add(
    CommandIDs.deploy,
    {
      label: trans.__('Deploy Model…'),
      isVisible: ({ from }) => from !== 'menu' || dataOf(from)?.deployable === 'true',
      execute: ({ id, from }) => {
        const shown = dataOf(from);
        const chosen =
          typeof id === 'string' ? id : shown?.deployable === 'true' ? shown.artifact : undefined;
        return registry.actor(actions)((a, bench) => a.deployArtifact(bench, chosen));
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
