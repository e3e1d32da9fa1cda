import { logoIcon } from '../shell/icons';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { Registry } from '../shell/registry';

const PATH = {
  path: { type: 'string', description: 'Default: the current or the selected notebook.' }
};
const ID = { id: { type: 'string', description: "The schedule's id." } };

export function addScheduleCommands(registry: Registry): void {
  const { lab, workbench } = registry;
  const { app, trans, notebooks, browsers } = lab;
  const act = registry.actor(() => import('./actions'));

  const selected = () => {
    const items = [...(browsers?.tracker.currentWidget?.selectedItems() ?? [])];
    return items.length === 1 ? items[0].path : undefined;
  };
  const current = () => notebooks.currentWidget?.context.path;
  for (const [command, label, usual] of [
    [CommandIDs.schedule, trans.__('Schedule…'), current],
    [CommandIDs.scheduleFile, trans.__('Schedule with Slipway…'), selected]
  ] as const) {
    const isInMenu = command === CommandIDs.scheduleFile;
    registry.add(
      command,
      {
        label,
        caption: trans.__('Run it on the cluster at set times'),
        icon: isInMenu ? logoIcon.bindprops({ stylesheet: 'menuItem' }) : undefined,
        isEnabled: ({ path }) => Boolean(path ?? usual()),
        execute: args => {
          const path = args.path ?? usual();
          return typeof path === 'string' && act((a, bench) => a.scheduleNotebook(bench, path));
        }
      },
      PATH,
      !isInMenu
    );
  }

  registry.add(CommandIDs.showSchedules, {
    label: trans.__('Show Schedules'),
    execute: async () => {
      app.shell.activateById(WidgetIDs.sidebar);
      (await workbench()).schedules.update({ open: true });
    }
  });
  for (const [action, label] of [
    ['openSchedule', trans.__('Open Schedule')],
    ['enableSchedule', trans.__('Enable Schedule')],
    ['disableSchedule', trans.__('Disable Schedule')],
    ['updateSchedule', trans.__('Update Schedule from Notebook…')],
    ['realignSchedule', trans.__('Realign Schedule')],
    ['deleteSchedule', trans.__('Delete Schedule…')]
  ] as const) {
    registry.add(
      CommandIDs[action],
      {
        label,
        execute: ({ id }) =>
          typeof id === 'string' &&
          act(async (a, bench) => a[action](bench, await bench.client.call('schedule', { id })))
      },
      ID,
      false
    );
  }
}
