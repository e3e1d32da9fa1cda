import type { Widget } from '@lumino/widgets';
import React, { useCallback, useEffect, useMemo, useState } from 'react';
import { messageOf } from '../../contract/errors';
import { boardPages, type LocalBoard, type LocalSource } from '../../contract/tensorboards';
import { Button, Empty, Notice } from '../common/controls';
import { usePolled } from '../common/polled';
import { useWorkbench, View } from '../common/view';
import { Header } from '../run-page/header';
import type { Workbench } from '../shell/workbench';
import { Frame } from './frame';
import { sourceLabel } from './labels';

const POLL_MS = 5000;

export function createLocalBoardPage(workbench: Workbench, source: LocalSource): Widget {
  return new View(workbench, <LocalBoardPage source={source} />);
}

function LocalBoardPage({ source }: { source: LocalSource }) {
  const workbench = useWorkbench();
  const { client, lab } = workbench;
  const { trans } = lab;
  const [found, setFound] = useState<LocalBoard | string | null>(null);
  const start = useCallback(() => {
    setFound(null);
    client
      .call('startLocalTensorboard', source)
      .then(setFound, error => setFound(messageOf(error)));
  }, [client, source]);
  useEffect(start, [start]);
  const board = typeof found === 'object' ? found : null;
  const list = useMemo(
    () => board && (() => client.call('localTensorboards', {})),
    [client, board]
  );
  const { value, refresh } = usePolled(list, POLL_MS);
  const hasStopped = value !== null && !value.boards.some(({ name }) => name === board?.name);
  const [state, label] =
    typeof found === 'string'
      ? (['failed', trans.__('Failed')] as const)
      : hasStopped
        ? (['paused', trans.__('Stopped')] as const)
        : board
          ? (['succeeded', trans.__('Ready')] as const)
          : (['pending', trans.__('Starting')] as const);
  const stop = () =>
    workbench
      .reporting(() => client.call('stopLocalTensorboard', { name: board!.name }))
      .then(refresh);
  return (
    <div className="jp-slipway-RunPage jp-slipway-ManagedPage" data-state={state}>
      <Header
        name={sourceLabel(trans, source)}
        aside="TensorBoard"
        facts={[trans.__('This machine')]}
        {...{ state, label }}
      >
        {state === 'succeeded' && <Button onClick={stop}>{trans.__('Stop')}</Button>}
        {(state === 'failed' || hasStopped) && (
          <Button primary onClick={start}>
            {trans.__('Start')}
          </Button>
        )}
      </Header>
      {typeof found === 'string' && <Notice kind="error">{found}</Notice>}
      {!found && <Empty>{trans.__('Waiting for TensorBoard…')}</Empty>}
      {board && !hasStopped && (
        <Frame address={{ path: boardPages.local(board.name), port: null }} />
      )}
    </div>
  );
}
