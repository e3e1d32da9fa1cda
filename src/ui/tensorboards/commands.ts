import { WidgetTracker } from '@jupyterlab/apputils';
import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import { ManagedCommands } from '../managed/commands';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { LazyPanel } from '../shell/lazy-panel';
import { showPage } from '../shell/pages';
import type { Registry } from '../shell/registry';

export function addTensorboardCommands(registry: Registry): void {
  const { lab, workbench } = registry;
  const { app, trans, restorer } = lab;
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

  const runOf = ({ id }: Args) =>
    typeof id === 'string' ? id : app.shell.currentWidget?.node.dataset.run;
  registry.add(
    CommandIDs.runTensorboard,
    {
      label: trans.__('Open Run in TensorBoard'),
      isEnabled: args => Boolean(runOf(args)),
      execute: async args => {
        const id = runOf(args);
        const [{ openRunInBoard }, bench] = await Promise.all([import('./actions'), workbench()]);
        return id && bench.reporting(() => openRunInBoard(bench, id));
      }
    },
    { id: { type: 'string', description: 'Default: the run that is shown.' } }
  );

  const pages = new WidgetTracker<LazyPanel>({ namespace: 'slipway-local-tensorboards' });
  registry.add(
    CommandIDs.localTensorboard,
    {
      label: trans.__('Open TensorBoard on This Machine'),
      execute: async ({ run, folder }) => {
        const source =
          typeof run === 'string' ? { run } : { folder: typeof folder === 'string' ? folder : '' };
        const key = JSON.stringify(source);
        const look = {
          id: WidgetIDs.localTensorboard(key),
          label: tabLabel(source.run ?? `${source.folder}/`),
          data: { source: key }
        };
        const page = showPage(lab, look, async () =>
          (await import('./local-page')).createLocalBoardPage(await workbench(), source)
        );
        if (!pages.has(page)) {
          await pages.add(page);
        }
      }
    },
    {
      run: { type: 'string', description: 'The run whose event files it shows.' },
      folder: { type: 'string', description: "Or a folder under the server's root." }
    },
    false
  );
  void restorer?.restore(pages, {
    command: CommandIDs.localTensorboard,
    args: ({ node }) => JSON.parse(node.dataset.source!),
    name: page => page.id
  });
}
