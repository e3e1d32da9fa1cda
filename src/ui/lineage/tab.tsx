import { Notification } from '@jupyterlab/apputils';
import React, { useCallback, useMemo, useState } from 'react';
import type { Direction, Lineage } from '../../contract/artifacts';
import { withExpansion } from '../../core/lineage/merge';
import { useAnswer } from '../common/answer';
import { ItemMark, whatLabel } from '../artifacts/labels';
import { Waiting } from '../common/waiting';
import { Button, Notice } from '../common/controls';
import { Facts } from '../common/facts';
import { withProgress } from '../common/progress';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { LineageGraph } from './graph';
import { OriginView } from './origin';

export function LineageTab({ id }: { id: string }) {
  const { client } = useWorkbench();
  const { value, problem, refresh } = useAnswer(
    useMemo(() => () => client.call('lineage', { id }), [client, id])
  );
  return value ? (
    <Explorer first={value} />
  ) : (
    <Waiting message={problem?.message} retry={refresh} />
  );
}

function Explorer({ first }: { first: Lineage }) {
  const workbench = useWorkbench();
  const { app, trans } = workbench.lab;
  const [graph, setGraph] = useState(first);
  const [chosen, choose] = useState(first.nodes[0].id);
  const expand = useCallback(
    (id: string, side: Direction) =>
      workbench.reporting(async () => {
        choose(id);
        const asked = workbench.client.call('lineage', { id, expand: side });
        const addition = await withProgress(trans.__('Reading its neighbours…'), asked);
        setGraph(before => withExpansion(before, addition, side));
        const { more } = addition.nodes[0];
        if (more.length || !addition.edges.length) {
          const message = more.length
            ? trans.__(
                'It has more neighbours than the %1 that are shown; its run lists them all.',
                addition.edges.length
              )
            : side === 'upstream'
              ? trans.__('Nothing is known upstream of it.')
              : trans.__('Nothing is known downstream of it.');
          Notification.info(message, { autoClose: 4000 });
        }
      }),
    [workbench, trans]
  );
  const node = graph.nodes.find(({ id }) => id === chosen)!;
  return (
    <div className="jp-slipway-Lineage">
      {graph.problems.map(({ message }) => (
        <Notice key={message} kind="warning">
          {message}
        </Notice>
      ))}
      <div className="jp-slipway-Lineage-split">
        <LineageGraph
          nodes={graph.nodes}
          edges={graph.edges}
          chosen={chosen}
          onChoose={choose}
          onExpand={expand}
        />
        <aside aria-label={trans.__('The selected node')}>
          <h3>{node.name}</h3>
          <div className="jp-slipway-RunPage-facts">
            <ItemMark item={node} />
            <span className="jp-slipway-Muted">{whatLabel(trans, node)}</span>
          </div>
          {node.problem && <Notice kind="warning">{node.problem}</Notice>}
          <div className="jp-slipway-Actions">
            {node.kind !== 'execution' && (
              <Button
                onClick={() =>
                  app.commands.execute(CommandIDs.openArtifact, { id: node.id, tab: 'preview' })
                }
              >
                {node.kind === 'endpoint' ? trans.__('Open') : trans.__('Preview')}
              </Button>
            )}
            <Button onClick={() => expand(node.id, 'upstream')}>{trans.__('Expand up')}</Button>
            <Button onClick={() => expand(node.id, 'downstream')}>{trans.__('Expand down')}</Button>
          </div>
          {node.kind === 'endpoint' ? (
            <Facts rows={[[trans.__('URL'), node.uri]]} />
          ) : (
            <OriginView key={node.id} item={node} />
          )}
        </aside>
      </div>
    </div>
  );
}
