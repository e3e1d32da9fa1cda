import React, { type ReactNode, useCallback } from 'react';
import type { Managed, ManagedKind } from '../../contract/managed';
import { Empty, Notice } from '../common/controls';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { Yaml } from '../common/yaml';
import { usePodsLog } from '../jobs/pods-log';
import { useFollowed } from '../resources/hooks';
import { Header } from '../run-page/header';
import { Replicas } from '../run-page/replicas';
import { type ITab, TabBar, useTab } from '../common/tab-bar';
import { Events } from '../run-page/tabs';
import type { IShown } from './hooks';
import { PHASE_MARKS, phaseLabel } from './labels';

const POLL_MS = 10_000;

interface IPageLook {
  /** In place of the phase's own label. */
  state?: string;
  isFlagged?: boolean;
  facts: (string | false | null)[];
  buttons: ReactNode;
  /** Below the reason. */
  notices?: ReactNode;
  /** They come before those that all kinds have. */
  tabs: ITab[];
  /** Without a log and a table of pods, where those are not its own. */
  isPodless?: boolean;
}

interface IPageProps<Item> {
  kind: ManagedKind;
  name: string;
  /** Such as "Notebook server". */
  aside: string;
  shown: Pick<IShown<Item>, 'item' | 'isGone' | 'trouble'>;
  look(item: Item): IPageLook;
}

/** The page of one managed object: its own tabs, then its log, pods, events and YAML. */
export function ManagedPage<Item extends Managed>(props: IPageProps<Item>) {
  const { kind, name, aside } = props;
  const { item, isGone, trouble } = props.shown;
  const { trans } = useWorkbench().lab;
  const look = item && props.look(item);
  return (
    <div
      className="jp-slipway-RunPage jp-slipway-ManagedPage"
      data-state={isGone ? 'gone' : item?.phase}
    >
      {item && look ? (
        <Header
          {...{ name, aside }}
          state={look.isFlagged ? 'warning' : PHASE_MARKS[item.phase]}
          label={look.state ?? phaseLabel(trans, item.phase)}
          facts={[...look.facts, new Date(item.created).toLocaleString()]}
        >
          {look.buttons}
        </Header>
      ) : (
        <h2>{name}</h2>
      )}
      <Trouble message={trouble} stale={item !== null} />
      {isGone && (
        <Notice kind="info">{trans.__('It was deleted, or is in another namespace.')}</Notice>
      )}
      {!item && !isGone && !trouble && <Empty>{trans.__('Loading…')}</Empty>}
      {item?.reason && (
        <Notice
          kind={item.phase === 'failed' ? 'error' : item.phase === 'starting' ? 'warning' : 'info'}
        >
          {item.reason}
        </Notice>
      )}
      {look?.notices}
      {item && look && <ManagedTabs key={item.created} {...{ kind, name, look }} />}
    </div>
  );
}

function ManagedTabs({ kind, name, look }: { kind: ManagedKind; name: string; look: IPageLook }) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const [tab, setTab] = useTab(look.tabs[0].key);
  const isOwnTab = look.tabs.some(({ key }) => key === tab);
  const inspect = useCallback(() => client.call('inspect', { kind, name }), [client, kind, name]);
  const { value, problem } = useFollowed(kind, isOwnTab ? null : inspect, POLL_MS);
  const readLog = useCallback(
    (wanted: { replica?: string; seconds?: number }) =>
      client.call('podsLog', { kind, name, ...wanted }),
    [client, kind, name]
  );
  const pods = value?.pods ?? [];
  const log = usePodsLog(
    tab === 'log' ? readLog : null,
    pods.map(pod => pod.name),
    true
  );
  const loaded = (content: ReactNode) =>
    value ? content : !problem && <Empty>{trans.__('Loading…')}</Empty>;
  const table = (
    <Replicas
      replicas={pods}
      mayCome={false}
      onOpen={pod => {
        log.choose(pod.name);
        setTab('log');
      }}
    />
  );
  const ofPods = [
    { key: 'log', label: trans.__('Log'), content: log.view },
    { key: 'pods', label: trans.__('Pods'), content: loaded(table) }
  ];
  return (
    <>
      <Trouble message={(problem ?? log.problem)?.message} stale={value !== null} />
      <TabBar
        chosen={tab}
        onChoose={setTab}
        tabs={[
          ...look.tabs,
          ...(look.isPodless ? [] : ofPods),
          {
            key: 'events',
            label: trans.__('Events'),
            content: loaded(<Events events={value?.events ?? []} />)
          },
          {
            key: 'yaml',
            label: trans.__('YAML'),
            content: loaded(<Yaml yaml={value?.yaml ?? ''} />)
          }
        ]}
      />
    </>
  );
}
