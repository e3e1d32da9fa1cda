import { ManagedCommands } from '../managed/commands';
import { CommandIDs } from '../shell/ids';
import { type Registry, textOf } from '../shell/registry';

export function addSharingCommands(registry: Registry): void {
  const { trans } = registry.lab;
  const commands = new ManagedCommands(registry, 'sharing');
  commands.addShow(CommandIDs.showSharing, trans.__('Show Who Shares the Namespace'));
  commands.addPlain(
    CommandIDs.switchNamespace,
    trans.__('Switch Namespace…'),
    async (workbench, { namespace }) =>
      (await import('./switch')).switchNamespace(workbench, textOf(namespace)),
    { namespace: { type: 'string', description: 'Without it, it asks.' } }
  );
}
