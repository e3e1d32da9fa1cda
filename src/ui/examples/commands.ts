import { logoIcon } from '../shell/icons';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { Registry } from '../shell/registry';

export function addExampleCommands(registry: Registry): void {
  const { app, trans, browsers, launcher } = registry.lab;
  const examples = new Map([
    ['house-prices', trans.__('scikit-learn Pipeline')],
    ['train-pytorch', trans.__('PyTorch Training')],
    ['train-tensorflow', trans.__('TensorFlow Training')],
    ['hybrid', trans.__('Hybrid Pipeline')]
  ]);
  registry.add(
    CommandIDs.openExample,
    {
      label: ({ name, from }) => {
        const title = examples.get(String(name)) ?? '';
        return from === 'launcher' ? title : trans.__('Open Example: %1', title);
      },
      caption: trans.__('Copy the examples to the folder slipway-examples, and open this one'),
      icon: ({ from }) => (from === 'launcher' ? logoIcon : undefined),
      execute: async ({ name = 'house-prices', cwd }) => {
        const bench = await registry.workbench();
        const folder = String(cwd ?? browsers?.tracker.currentWidget?.model.path ?? '');
        return bench.reporting(async () => {
          const { path } = await bench.client.call('copyExample', { name: String(name), folder });
          app.shell.activateById(WidgetIDs.pipeline);
          return app.commands.execute('docmanager:open', { path });
        });
      }
    },
    {
      name: { type: 'string', enum: [...examples.keys()] },
      cwd: { type: 'string', description: "Default: the file browser's folder." }
    },
    false
  );
  [...examples.keys()].forEach((name, rank) => {
    registry.list(CommandIDs.openExample, { name });
    launcher?.add({
      command: CommandIDs.openExample,
      args: { name, from: 'launcher' },
      category: trans.__('Slipway Examples'),
      rank
    });
  });
}
