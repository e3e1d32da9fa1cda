import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import { ManagedCommands } from '../managed/commands';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import { Pages } from '../shell/pages';
import type { Registry } from '../shell/registry';

export function addTensorboardCommands(registry: Registry): void {
  const { lab, workbench } = registry;
  const { app, trans } = lab;
  const tabLabel = (name: string) => trans.__('TensorBoard: %1', name);
  const commands = new ManagedCommands(registry, 'tensorboard');
  commands.addShow(CommandIDs.showTensorboards, trans.__('Show TensorBoards'));
  commands.addOpen(
    CommandIDs.openTensorboard,
    trans.__('Open TensorBoard'),
    tabLabel,
    async (bench, name) => (await import('./page')).createBoardPage(bench, name)
  );
  commands.addPlain(CommandIDs.createTensorboard, trans.__('New TensorBoard…'), async bench =>
    (await import('./create')).createBoard(bench)
  );
  commands.addAction(
    CommandIDs.deleteTensorboard,
    trans.__('Delete TensorBoard…'),
    async (bench, name) => (await import('./actions')).deleteBoard(bench, name)
  );

  const act = registry.actor(() => import('./actions'));
  const runOf = ({ id }: Args) =>
    typeof id === 'string' ? id : app.shell.currentWidget?.node.dataset.run;
  registry.add(
    CommandIDs.runTensorboard,
    {
      label: trans.__('Open Run in TensorBoard'),
      isEnabled: args => Boolean(runOf(args)),
      execute: args => {
        const id = runOf(args);
        return id && act((a, bench) => a.openRunInBoard(bench, id));
      }
    },
    { id: { type: 'string', description: 'Default: the run that is shown.' } }
  );

  const pages = new Pages(lab, 'slipway-local-tensorboards', CommandIDs.localTensorboard);
  registry.add(
    CommandIDs.localTensorboard,
    {
      label: trans.__('Open TensorBoard on This Machine'),
      execute: async ({ run, folder }) => {
        const source =
          typeof run === 'string' ? { run } : { folder: typeof folder === 'string' ? folder : '' };

        const look = {
          id: WidgetIDs.localTensorboard(JSON.stringify(source)),
          label: tabLabel(source.run ?? `${source.folder}/`),
          args: source
        };
        await pages.show(look, async () =>
          (await import('./local-page')).createLocalBoardPage(await workbench(), source)
        );
      }
    },
    {
      run: { type: 'string', description: 'The run whose event files it shows.' },
      folder: { type: 'string', description: "Or a folder under the server's root." }
    },
    false
  );
}
