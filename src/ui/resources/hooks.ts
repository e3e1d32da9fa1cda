import { useEffect } from 'react';
import type { Topic } from '../../contract/resources';
import type { Standing } from '../../contract/usage';
import { usePart } from '../common/model';
import { type IPolled, usePolled } from '../common/polled';
import { useVisible, useWorkbench } from '../common/view';

/** Follows a topic while the view can be seen. The result grows when it must be asked for again. */
export function useTopic(topic: Topic, isWanted = true): number {
  const { resources } = useWorkbench();
  const follows = useVisible() && isWanted;
  useEffect(() => (follows ? resources.follow(topic) : undefined), [resources, topic, follows]);
  return usePart(resources, state => state.revisions[topic] ?? 0);
}

/** `usePolled` that also asks at each change of a topic. The pause is for what time alone changes. */
export function useFollowed<Value extends object>(
  topic: Topic,
  read: (() => Promise<Value>) | null,
  pauseMs: number | null
): IPolled<Value> {
  return usePolled(read, pauseMs, useTopic(topic, read !== null));
}

/** Null without a cluster. It changes with the context and the namespace. */
export function usePlace(): string | null {
  return usePart(useWorkbench().connection, ({ connection }) =>
    connection?.chosen ? `${connection.chosen.context}/${connection.chosen.namespace}` : null
  );
}

/** Figures are also stale while this tab hears nothing from the gateway. */
export function useIsStale(standing: Standing | null | undefined): boolean {
  const isLost = usePart(useWorkbench().connection, state => state.lost !== null);
  return isLost || Boolean(standing?.staleSince);
}
