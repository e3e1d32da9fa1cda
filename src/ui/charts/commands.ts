import { WidgetTracker } from '@jupyterlab/apputils';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { LazyPanel } from '../shell/lazy-panel';
import { showPage } from '../shell/pages';
import type { Registry } from '../shell/registry';

const ARGUMENTS = {
  ids: { type: 'array', description: 'The runs. With fewer than two, it asks for them.' },
  ask: { type: 'boolean', description: 'Ask in any case, and replace the page of these runs.' }
};

export function addCompareCommand(registry: Registry): void {
  const { lab, workbench } = registry;
  const { app, trans, restorer } = lab;
  const pages = new WidgetTracker<LazyPanel>({ namespace: 'slipway-comparisons' });
  const show = (ids: string[]) => {
    const label = trans.__('Compare runs');
    const page = showPage(
      lab,
      { id: WidgetIDs.comparison(ids), label, data: { runs: ids.join() } },
      async () => (await import('./compare-page')).createComparePage(await workbench(), ids)
    );
    return pages.has(page) ? undefined : pages.add(page);
  };
  registry.add(
    CommandIDs.compareRuns,
    {
      label: trans.__('Compare Runs…'),
      execute: async ({ ids, ask, from }) => {
        const node =
          from === 'menu'
            ? app.contextMenuHitTest(one => Boolean(one.dataset.run))
            : app.shell.currentWidget?.node;
        const given = [...new Set(Array.isArray(ids) ? ids : [node?.dataset.run])].filter(
          id => typeof id === 'string'
        );
        if (given.length > 1 && !ask) {
          return show(given);
        }
        const chosen = await (await import('./choose-runs')).chooseRuns(await workbench(), given);
        if (chosen) {
          pages.find(page => page.id === WidgetIDs.comparison(given))?.dispose();
          await show(chosen);
        }
      }
    },
    ARGUMENTS
  );
  void restorer?.restore(pages, {
    command: CommandIDs.compareRuns,
    args: page => ({ ids: page.node.dataset.runs!.split(',') }),
    name: page => page.id
  });
}
