import type { Widget } from '@lumino/widgets';
import React, { useCallback, useEffect, useState } from 'react';
import { messageOf } from '../../contract/errors';
import type { Board, BoardAddress } from '../../contract/tensorboards';
import { Empty, LinkButton } from '../common/controls';
import { Facts } from '../common/facts';
import { usePart } from '../common/model';
import { useWorkbench, View } from '../common/view';
import { Waiting } from '../common/waiting';
import { Actions } from '../managed/actions';
import { useManaged } from '../managed/hooks';
import { ManagedPage } from '../managed/page';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { Frame } from './frame';
import { readBoards } from './labels';

export function createBoardPage(workbench: Workbench, name: string): Widget {
  return new View(workbench, <BoardPage name={name} />);
}

function BoardPage({ name }: { name: string }) {
  const { trans } = useWorkbench().lab;
  const shown = useManaged('tensorboard', readBoards, name);
  return (
    <ManagedPage
      kind="tensorboard"
      aside="TensorBoard"
      {...{ name, shown }}
      look={board => {
        const remove = shown.may!.remove && {
          label: trans.__('Delete…'),
          command: CommandIDs.deleteTensorboard
        };
        const view =
          board.phase === 'ready' ? (
            <Viewer name={name} />
          ) : (
            <Empty>{trans.__('It appears here once it has started.')}</Empty>
          );
        return {
          facts: [board.run ? trans.__('Run %1', board.run) : board.logs],
          buttons: <Actions name={name} actions={[remove]} />,
          tabs: [
            { key: 'board', label: trans.__('TensorBoard'), content: view },
            { key: 'details', label: trans.__('Details'), content: <Details board={board} /> }
          ]
        };
      }}
    />
  );
}

function Viewer({ name }: { name: string }) {
  const { client, connection, lab } = useWorkbench();
  const { trans } = lab;
  const [found, setFound] = useState<BoardAddress | string | null>(null);
  const open = useCallback(() => {
    setFound(null);
    client.call('viewTensorboard', { name }).then(setFound, error => setFound(messageOf(error)));
  }, [client, name]);
  // A gateway that has started anew has another address for it.
  const isLost = usePart(connection, ({ lost }) => lost !== null);
  useEffect(() => (isLost ? undefined : open()), [open, isLost]);
  if (typeof found === 'string') {
    return <Waiting message={found} retry={open} />;
  }
  return found ? <Frame address={found} /> : <Empty>{trans.__('Waiting for TensorBoard…')}</Empty>;
}

function Details({ board: { logs, run } }: { board: Board }) {
  const { app, trans } = useWorkbench().lab;
  const openRun = () => app.commands.execute(CommandIDs.openRun, { id: run });
  return (
    <Facts
      rows={[
        [trans.__('Event files'), logs],
        [trans.__('Run'), run && <LinkButton onClick={openRun}>{run}</LinkButton>]
      ]}
    />
  );
}
