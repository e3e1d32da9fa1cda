import { WidgetTracker } from '@jupyterlab/apputils';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { LazyPanel } from '../shell/lazy-panel';
import { showPage } from '../shell/pages';
import type { Registry } from '../shell/registry';

export function addResourcesCommands(registry: Registry): void {
  const { lab, workbench } = registry;
  const { app, trans, restorer } = lab;
  const pages = new WidgetTracker<LazyPanel>({ namespace: 'slipway-dashboard' });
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
      const look = { id: WidgetIDs.dashboard, label: trans.__('Dashboard'), data: {} };
      const page = showPage(lab, look, async () =>
        (await import('../dashboard/page')).createDashboard(await workbench())
      );
      if (!pages.has(page)) {
        await pages.add(page);
      }
    }
  });
  void restorer?.restore(pages, { command: CommandIDs.openDashboard, name: page => page.id });
}
