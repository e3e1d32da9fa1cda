import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import type { Item, ItemKind } from '../../contract/artifacts';
import { servedName } from '../../core/lineage/ids';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { ILab } from '../shell/lab';
import { Pages } from '../shell/pages';
import { type Registry, textOf } from '../shell/registry';
import type { Workbench } from '../shell/workbench';
import type * as Actions from './actions';

const ID = { id: { type: 'string', description: 'Default: the artifact that is shown.' } };
const FILE = { ...ID, file: { type: 'string', description: "One of a folder's files." } };
const TABS = ['preview', 'lineage', 'origin'];

/** Rows, nodes and pages carry their item's id and traits. */
export function shownItem({ app }: ILab, from: unknown): DOMStringMap | undefined {
  return (
    from === 'menu'
      ? app.contextMenuHitTest(node => Boolean(node.dataset.artifact))
      : app.shell.currentWidget?.node.querySelector<HTMLElement>('[data-artifact]')
  )?.dataset;
}

export function addArtifactCommands(registry: Registry): void {
  const { lab, workbench } = registry;
  const { app, trans } = lab;
  const pages = new Pages(lab, 'slipway-artifacts', CommandIDs.openArtifact);

  const act = registry.actor(() => import('./actions'));

  const dataOf = ({ from }: Args) => shownItem(lab, from);
  const idOf = (args: Args) => textOf(args.id) ?? dataOf(args)?.artifact;
  const add = (
    command: string,
    label: string,
    execute: (id: string, args: Args) => unknown,
    suits: (data: DOMStringMap) => boolean,
    properties: object = ID
  ) => {
    const fits = (args: Args) => 'id' in args || (Boolean(idOf(args)) && suits(dataOf(args)!));
    const isVisible = (args: Args) => args.from !== 'menu' || fits(args);
    const run = (args: Args) => idOf(args) && execute(idOf(args)!, args);
    const options = { label, isEnabled: fits, isVisible, execute: run };
    registry.add(command, options, properties, command !== CommandIDs.openArtifact);
  };
  const withItem =
    (action: (actions: typeof Actions, bench: Workbench, item: Item, args: Args) => unknown) =>
    (id: string, args: Args) =>
      act(async (actions, bench) =>
        action(actions, bench, await bench.client.call('artifact', { id }), args)
      );
  const any = () => true;
  const hasContent = ({ kind }: DOMStringMap) => kind !== 'execution' && kind !== 'endpoint';
  const wasMade = ({ made }: DOMStringMap) => made === 'true';

  const open = async (id: string, tab?: string) => {
    const name = servedName(id);
    if (name) {
      return void (await app.commands.execute(CommandIDs.openModel, { name }));
    }
    if (tab) {
      (await workbench()).artifacts.update({ wanted: { id, tab } });
    }
    const look = { id: WidgetIDs.artifact(id), label: id, args: { id } };
    await pages.show(look, async host =>
      (await import('./page')).createArtifactPage(await workbench(), id, host)
    );
  };
  add(
    CommandIDs.openArtifact,
    trans.__('Open'),
    (id, { tab }) =>
      open(
        id,
        TABS.find(one => one === tab)
      ),
    any,
    { ...ID, tab: { enum: TABS } }
  );
  add(CommandIDs.showLineage, trans.__('Show Lineage'), id => open(id, 'lineage'), any);
  add(
    CommandIDs.loadArtifact,
    trans.__('Load Artifact into Notebook'),
    withItem((a, bench, item, { file }) => a.loadIntoNotebook(bench, item, textOf(file))),
    hasContent,
    FILE
  );
  add(
    CommandIDs.useArtifact,
    trans.__("Use Artifact as a Step's Input…"),
    withItem((a, bench, item, { step, file }) =>
      a.makeStepInput(bench, item, textOf(step), textOf(file))
    ),
    hasContent,
    {
      ...FILE,
      step: { type: 'string', description: 'A step of the current notebook. Without it, it asks.' }
    }
  );
  add(
    CommandIDs.saveArtifact,
    trans.__('Save Artifact into the File Browser'),
    withItem((a, bench, item, { file }) => a.saveArtifact(bench, item, textOf(file))),
    hasContent,
    FILE
  );
  add(
    CommandIDs.copyArtifactUri,
    trans.__("Copy Artifact's URI"),
    withItem((a, bench, item) => a.copyUri(bench, item)),
    ({ uri }) => uri === 'true'
  );
  add(
    CommandIDs.pinArtifact,
    trans.__('Pin Artifact'),
    id => act((a, bench) => a.setPinned(bench, id, true)),
    data => hasContent(data) && wasMade(data) && data.pinned === 'false'
  );
  add(
    CommandIDs.unpinArtifact,
    trans.__('Unpin Artifact'),
    id => act((a, bench) => a.setPinned(bench, id, false)),
    ({ pinned }) => pinned === 'true'
  );
  add(
    CommandIDs.goToArtifactCell,
    trans.__('Go to the Cell That Made It'),
    id => act((a, bench) => a.goToOrigin(bench, id)),
    wasMade
  );
  add(
    CommandIDs.reproduceArtifact,
    trans.__('Reproduce Artifact…'),
    id => act((a, bench) => a.reproduce(bench, id)),
    wasMade
  );

  registry.add(
    CommandIDs.showArtifacts,
    {
      label: ({ kind }) =>
        kind === 'execution' ? trans.__('Show Executions') : trans.__('Show Artifacts'),
      execute: async ({ kind, run, from }) => {
        const row =
          from === 'menu' ? app.contextMenuHitTest(node => Boolean(node.dataset.run)) : null;
        app.shell.activateById(WidgetIDs.sidebar);
        const { artifacts } = await workbench();
        const filter = {
          search: '',
          pinned: false,
          kind: textOf(kind) as ItemKind,
          run: textOf(run) ?? row?.dataset.run
        };
        artifacts.update({
          open: true,
          shown: artifacts.state.shown + 1,
          filter,
          isThisNotebook: false
        });
      }
    },
    {
      kind: { type: 'string', description: 'Only those of this kind, such as model or execution.' },
      run: { type: 'string', description: 'Only those of the run with this id.' }
    }
  );
  registry.list(CommandIDs.showArtifacts, { kind: 'execution' });
  registry.add(CommandIDs.cleanStore, {
    label: trans.__('Show Space and Clean Up Artifacts…'),
    execute: () => act((a, bench) => a.cleanStore(bench))
  });
}
