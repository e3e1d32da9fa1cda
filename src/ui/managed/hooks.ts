import { useCallback, useMemo } from 'react';
import type { Problem } from '../../contract/errors';
import type { Managed, ManagedKind, ManagedList, Rights } from '../../contract/managed';
import type { Client } from '../client/client';
import { type IPolled, usePolled } from '../common/polled';
import { useWorkbench } from '../common/view';
import { useFollowed, usePlace } from '../resources/hooks';

/** Changes are announced. This is for the reasons that come with time alone. */
const POLL_MS = 10_000;

/** A constant, so that the list is not begun afresh at each render. */
export type ReadList<Item> = (client: Client) => Promise<ManagedList<Item>>;

export function useManagedList<Item>(
  kind: ManagedKind,
  read: ReadList<Item>,
  isWanted = true
): IPolled<ManagedList<Item>> {
  const { client } = useWorkbench();
  const place = usePlace();
  const ask = useMemo(
    () => (isWanted && place ? () => read(client) : null),
    [client, read, isWanted, place]
  );
  return useFollowed(kind, ask, POLL_MS);
}

export interface IShown<Item> {
  /** Null while it is not known, and once it is gone. */
  item: Item | null;
  may: Rights | null;
  isGone: boolean;
  /** Why it is stale, or cannot be read. */
  trouble: Problem['message'] | null;
  /** Run a command on it, and read it again. */
  execute(command: string, args?: object): Promise<void>;
}

/** One of a list, for its page. */
export function useManaged<Item extends Managed>(
  kind: ManagedKind,
  read: ReadList<Item>,
  name: string
): IShown<Item> {
  const { client, lab } = useWorkbench();
  const { app, trans } = lab;
  const place = usePlace();
  const { value, problem, refresh } = useManagedList(kind, read);
  const item = value?.items.find(one => one.name === name) ?? null;
  // The list comes from a watch, which may not have heard yet of one that was just created.
  const isUnlisted = value !== null && !value.missing && !item;
  const lookUp = useMemo(
    () => (isUnlisted ? () => client.call('inspect', { kind, name }) : null),
    [client, kind, name, isUnlisted]
  );
  const refusal = usePolled(lookUp, POLL_MS).problem;
  const isGone = refusal?.code === 'not-found';
  const execute = useCallback(
    (command: string, args = {}) => app.commands.execute(command, { name, ...args }).then(refresh),
    [app, name, refresh]
  );
  return {
    item,
    may: value?.may ?? null,
    isGone,
    trouble: place
      ? ((problem ?? value?.missing ?? (isGone ? null : refusal))?.message ?? null)
      : trans.__('No cluster is connected.'),
    execute
  };
}
