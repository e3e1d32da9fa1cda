import React, { useMemo } from 'react';
import { Button, Empty, LinkButton, Section } from '../common/controls';
import { usePolled } from '../common/polled';
import { useTrans, useWorkbench } from '../common/view';
import { ManagedGroup, ManagedRow, useUnfolded } from '../managed/group';
import { usePlace } from '../resources/hooks';
import { CommandIDs } from '../shell/ids';
import { readBoards, sourceLabel } from './labels';

const POLL_MS = 5000;

/** Those of the cluster, if there is one, and then those on this machine. */
export function BoardsGroup() {
  const trans = useTrans();
  const title = trans.__('TensorBoards');
  const { open, anchor, onToggle } = useUnfolded('tensorboard');
  return usePlace() ? (
    <ManagedGroup
      kind="tensorboard"
      title={title}
      read={readBoards}
      empty={trans.__('The namespace has no TensorBoards.')}
      open={CommandIDs.openTensorboard}
      look={({ logs, run }) => ({ facts: [run ? trans.__('Run %1', run) : logs] })}
    >
      <LocalBoards isOpen={open} />
    </ManagedGroup>
  ) : (
    <div ref={anchor} data-managed="tensorboard">
      <Section id="tensorboard" {...{ title, open, onToggle }}>
        <LocalBoards isOpen={open} empty={trans.__('No TensorBoard is running.')} />
      </Section>
    </div>
  );
}

function LocalBoards({ isOpen, empty }: { isOpen: boolean; empty?: string }) {
  const workbench = useWorkbench();
  const { client, lab } = workbench;
  const { app, trans } = lab;
  const read = useMemo(
    () => (isOpen ? () => client.call('localTensorboards', {}) : null),
    [client, isOpen]
  );
  const { value, problem, refresh } = usePolled(read, POLL_MS);
  const stop = (name: string) =>
    workbench.reporting(() => client.call('stopLocalTensorboard', { name })).then(refresh);
  return (
    <>
      {value?.boards.length === 0 && empty && <Empty>{empty}</Empty>}
      {value && value.boards.length > 0 && (
        <ul className="jp-slipway-Runs">
          {value.boards.map(({ name, created, ...source }) => (
            <ManagedRow
              key={name}
              item={{ name: sourceLabel(trans, source), phase: 'ready', reason: null, created }}
              look={{
                facts: [trans.__('This machine')],
                actions: <LinkButton onClick={() => stop(name)}>{trans.__('Stop')}</LinkButton>
              }}
              isStale={problem !== null}
              onOpen={() => app.commands.execute(CommandIDs.localTensorboard, source)}
            />
          ))}
        </ul>
      )}
      <div>
        <Button onClick={() => app.commands.execute(CommandIDs.createTensorboard)}>
          {trans.__('New TensorBoard…')}
        </Button>
      </div>
    </>
  );
}
