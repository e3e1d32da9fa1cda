import { useCallback, useEffect, useState } from 'react';
import { type Problem, toProblem } from '../../contract/errors';
import { usePart } from './model';
import type { IPolled } from './polled';
import { useWorkbench } from './view';

/**
 * Ask once, for what does not change by itself. Another `read` starts afresh; another `revision`
 * keeps the last answer meanwhile. A failure is tried again when the connection changes, since a
 * restored page may ask before the cluster is taken up.
 */
export function useAnswer<Value>(
  read: (() => Promise<Value>) | null,
  revision?: unknown
): IPolled<Value> {
  const link = usePart(
    useWorkbench().connection,
    ({ connection, lost }) => `${connection?.state} ${connection?.store} ${!lost}`
  );
  const [round, setRound] = useState(0);
  const [answer, setAnswer] = useState<{
    to: unknown;
    value: Value | null;
    problem: Problem | null;
    link: string;
  }>();
  const refresh = useCallback(() => setRound(count => count + 1), []);
  const [asked] = useState({ link });
  asked.link = link;
  useEffect(() => {
    let isWanted = true;
    const { link: then } = asked;
    read?.().then(
      value => isWanted && setAnswer({ to: read, value, problem: null, link: then }),
      (error: unknown) =>
        isWanted &&
        setAnswer(last => ({
          to: read,
          value: last?.to === read ? last.value : null,
          problem: toProblem(error),
          link: then
        }))
    );
    return () => void (isWanted = false);
  }, [read, revision, round, asked]);
  const isOutdated = Boolean(answer?.problem) && answer!.link !== link;
  useEffect(() => void (isOutdated && refresh()), [isOutdated, refresh]);
  const { value = null, problem = null } = answer?.to === read ? answer : {};
  return { value, problem, refresh };
}
