import { CommandIDs } from '../shell/ids';
import { type Registry, textOf } from '../shell/registry';

const NAME = { name: { type: 'string', description: "The target's name. Default: ask for it." } };

export function addBurstCommands(registry: Registry): void {
  const { trans, notebooks } = registry.lab;
  const act = registry.actor(() => import('./actions'));
  for (const [command, action, label, takes] of [
    [CommandIDs.showBurstTargets, 'showTargets', trans.__('Show Burst Targets'), {}],
    [CommandIDs.addBurstTarget, 'addTarget', trans.__('Add Burst Target…'), {}],
    [CommandIDs.testBurstTarget, 'testTarget', trans.__('Test Burst Target…'), NAME],
    [CommandIDs.editBurstTarget, 'editTarget', trans.__('Edit Burst Target…'), NAME],
    [CommandIDs.removeBurstTarget, 'removeTarget', trans.__('Remove Burst Target…'), NAME],
    [CommandIDs.runOnBurstTarget, 'runOnTarget', trans.__('Run Notebook on a Burst Target…'), NAME]
  ] as const) {
    registry.add(
      command,
      {
        label,
        isEnabled: () => action !== 'runOnTarget' || Boolean(notebooks.currentWidget),
        execute: ({ name }) => act<unknown>((a, bench) => a[action](bench, textOf(name)))
      },
      takes
    );
  }
}
