import { ManagedCommands } from '../managed/commands';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import { Pages } from '../shell/pages';
import type { Registry } from '../shell/registry';

export function addServerCommands(registry: Registry): void {
  const { lab, workbench } = registry;
  const { trans } = lab;
  const commands = new ManagedCommands(registry, 'notebook');
  commands.addShow(CommandIDs.showServers, trans.__('Show Notebook Servers'));
  commands.addOpen(
    CommandIDs.openServer,
    trans.__('Open Notebook Server'),
    name => trans.__('Server: %1', name),
    async (bench, name) => (await import('./page')).createServerPage(bench, name)
  );
  for (const [action, label] of [
    ['connectServer', trans.__('Connect to Notebook Server')],
    ['startServer', trans.__('Start Notebook Server')],
    ['stopServer', trans.__('Stop Notebook Server…')],
    ['deleteServer', trans.__('Delete Notebook Server…')]
  ] as const) {
    commands.addAction(CommandIDs[action], label, async (bench, name) =>
      (await import('./actions'))[action](bench, name)
    );
  }

  const forms = new Pages(lab, 'slipway-server-forms', CommandIDs.createServer);
  const clones = new Pages(lab, 'slipway-clone-forms', CommandIDs.cloneServer);
  const showForm = (pages: Pages, label: string, name?: string) =>
    pages.show({ id: WidgetIDs.newServer(name), label, args: { name } }, async host =>
      (await import('./form')).createServerForm(await workbench(), host, name)
    );
  registry.add(CommandIDs.createServer, {
    label: trans.__('New Notebook Server…'),
    execute: () => showForm(forms, trans.__('New server'))
  });
  registry.add(
    CommandIDs.cloneServer,
    {
      label: trans.__('Clone This Server with a GPU…'),
      execute: ({ name }) =>
        showForm(clones, trans.__('Clone server'), typeof name === 'string' ? name : '')
    },
    { name: { type: 'string', description: 'Default: the server that this is.' } }
  );
}
