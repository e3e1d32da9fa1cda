import { CommandIDs, WidgetIDs } from '../shell/ids';
import { Pages } from '../shell/pages';
import type { Registry } from '../shell/registry';

export function addResourcesCommands(registry: Registry): void {
  const { lab, workbench } = registry;
  const { app, trans } = lab;
  const pages = new Pages(lab, 'slipway-dashboard', CommandIDs.openDashboard);
  registry.add(CommandIDs.showResources, {
    label: trans.__('Show Resources: Quota and GPU Gauges'),
    execute: async () => {
      app.shell.activateById(WidgetIDs.sidebar);
      const { resources } = await workbench();
      resources.update({ open: true, shown: resources.state.shown + 1 });
    }
  });
  registry.add(CommandIDs.openDashboard, {
    label: trans.__('Open Dashboard'),
    execute: async () => {
      const look = { id: WidgetIDs.dashboard, label: trans.__('Dashboard') };
      await pages.show(look, async () =>
        (await import('../dashboard/page')).createDashboard(await workbench())
      );
    }
  });
}
