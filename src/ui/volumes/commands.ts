import { ManagedCommands } from '../managed/commands';
import { CommandIDs } from '../shell/ids';
import type { Registry } from '../shell/registry';

export function addVolumeCommands(registry: Registry): void {
  const { trans } = registry.lab;
  const commands = new ManagedCommands(registry, 'volume');
  commands.addShow(CommandIDs.showVolumes, trans.__('Show Volumes'));
  commands.addOpen(
    CommandIDs.openVolume,
    trans.__('Open Volume'),
    name => trans.__('Volume: %1', name),
    async (workbench, name) => (await import('./page')).createVolumePage(workbench, name)
  );
  commands.addPlain(CommandIDs.createVolume, trans.__('New Volume…'), async workbench =>
    (await import('./actions')).createVolume(workbench)
  );
  for (const [action, label] of [
    ['growVolume', trans.__('Grow Volume…')],
    ['deleteVolume', trans.__('Delete Volume…')]
  ] as const) {
    commands.addAction(CommandIDs[action], label, async (workbench, name) =>
      (await import('./actions'))[action](workbench, name)
    );
  }
}
