import { CommandIDs, WidgetIDs } from '../shell/ids';
import { Pages } from '../shell/pages';
import type { Registry } from '../shell/registry';

const ARGUMENTS = {
  ids: { type: 'array', description: 'The runs. With fewer than two, it asks for them.' },
  ask: { type: 'boolean', description: 'Ask in any case, and replace the page of these runs.' }
};

export function addCompareCommand(registry: Registry): void {
  const { lab, workbench } = registry;
  const { app, trans } = lab;
  const pages = new Pages(lab, 'slipway-comparisons', CommandIDs.compareRuns);
  const show = (ids: string[]) =>
    pages.show(
      { id: WidgetIDs.comparison(ids), label: trans.__('Compare runs'), args: { ids } },
      async () => (await import('./compare-page')).createComparePage(await workbench(), ids)
    );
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
          pages.close(WidgetIDs.comparison(given));
          await show(chosen);
        }
      }
    },
    ARGUMENTS
  );
}
