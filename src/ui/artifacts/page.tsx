import type { Widget } from '@lumino/widgets';
import React, { useEffect, useMemo } from 'react';
import type { Item } from '../../contract/artifacts';
import { isDeployable } from '../../core/lineage/items';
import { Button, Empty, LinkButton, Notice } from '../common/controls';
import { usePart } from '../common/model';
import { Trouble } from '../common/trouble';
import { useWorkbench, View } from '../common/view';
import { LineageTab } from '../lineage/tab';
import { OriginView, RunLink } from '../lineage/origin';
import { TabBar, useTab } from '../common/tab-bar';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { ContentTab } from './content';
import { dataOf, ItemMark, whatLabel, whereLabel } from './labels';
import { useAnswer } from '../common/answer';

export function createArtifactPage(workbench: Workbench, id: string, host: Widget): Widget {
  return new View(workbench, <ArtifactPage id={id} host={host} />);
}

function ArtifactPage({ id, host }: { id: string; host: Widget }) {
  const { artifacts, client, lab } = useWorkbench();
  const { trans } = lab;
  const revision = usePart(artifacts, state => state.revision);
  const read = useMemo(() => () => client.call('artifact', { id }), [client, id]);
  const { value: item, problem } = useAnswer(read, revision);
  const [tab, setTab] = useTab('preview');
  const wanted = usePart(artifacts, state => (state.wanted?.id === id ? state.wanted.tab : null));
  useEffect(() => {
    if (wanted) {
      setTab(wanted);
      artifacts.update({ wanted: null });
    }
  }, [artifacts, wanted, setTab]);
  useEffect(() => {
    if (item) {
      host.title.label = item.name.replace(/^.*\//s, '');
      host.title.caption = [item.name, item.run?.id].filter(Boolean).join('\n');
    }
  }, [host, item]);
  const tabs = item && [
    ...(item.kind === 'execution'
      ? []
      : [{ key: 'preview', label: trans.__('Preview'), content: <ContentTab item={item} /> }]),
    { key: 'lineage', label: trans.__('Lineage'), content: <LineageTab id={id} /> },
    {
      key: 'origin',
      label: trans.__('Origin'),
      content: (
        <div className="jp-slipway-OriginTab">
          <OriginView item={item} />
        </div>
      )
    }
  ];
  return (
    <div className="jp-slipway-RunPage jp-slipway-ArtifactPage">
      {item && <Header item={item} />}
      <Trouble message={problem?.message} stale={item !== null} />
      {item?.problem && <Notice kind="warning">{item.problem}</Notice>}
      {item?.state && item.kind !== 'execution' && (
        <Notice kind="warning">
          {trans.__(
            'Its step did not succeed. This is what it had when it stopped, and may be unfinished.'
          )}
        </Notice>
      )}
      {!item && !problem && <Empty>{trans.__('Loading…')}</Empty>}
      {tabs && <TabBar tabs={tabs} chosen={wanted ?? tab} onChoose={setTab} />}
    </div>
  );
}

function Header({ item }: { item: Item }) {
  const { app, trans } = useWorkbench().lab;
  const { id, name, kind, type, run, step, time, uri, isPinned } = item;
  const execute =
    (command: string, args: object = { id }) =>
    () =>
      app.commands.execute(command, { ...args });
  const facts = [
    whatLabel(trans, item),
    kind !== 'execution' && step && trans.__('step %1', step),
    whereLabel(trans, item),
    time !== null && new Date(time).toLocaleString()
  ];
  return (
    <header {...dataOf(item)}>
      <div>
        <h2>
          {name}{' '}
          <span className="jp-slipway-Muted" title={type ?? undefined}>
            {!run?.isForeign && type?.split('.').at(-1)}
          </span>
        </h2>
        <div className="jp-slipway-RunPage-facts">
          <ItemMark item={item} />
          <span className="jp-slipway-Muted">{facts.filter(Boolean).join(' · ')}</span>
        </div>
        {run && (
          <div className="jp-slipway-Links">
            <RunLink item={item} />
            {!run.isForeign && (
              <LinkButton onClick={execute(CommandIDs.compareRuns, { ids: [run.id] })}>
                {trans.__('Compare with another run…')}
              </LinkButton>
            )}
          </div>
        )}
      </div>
      {kind !== 'execution' && (
        <div className="jp-slipway-Actions">
          <Button primary onClick={execute(CommandIDs.loadArtifact)}>
            {trans.__('Load into notebook')}
          </Button>
          <Button onClick={execute(CommandIDs.useArtifact)}>{trans.__('Use as input…')}</Button>
          {isDeployable(item) && (
            <Button onClick={execute(CommandIDs.deploy)}>{trans.__('Deploy…')}</Button>
          )}
          <Button
            title={trans.__('Save a copy in the folder that the file browser shows')}
            onClick={execute(CommandIDs.saveArtifact)}
          >
            {trans.__('Save')}
          </Button>
          {uri && (
            <Button title={uri} onClick={execute(CommandIDs.copyArtifactUri)}>
              {trans.__('Copy URI')}
            </Button>
          )}
          {run && (
            <Button
              title={trans.__('Cleaning keeps a pinned artifact, and all that it came from')}
              onClick={execute(isPinned ? CommandIDs.unpinArtifact : CommandIDs.pinArtifact)}
            >
              {isPinned ? trans.__('Unpin') : trans.__('Pin')}
            </Button>
          )}
        </div>
      )}
    </header>
  );
}
