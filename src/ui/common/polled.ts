import { useCallback, useEffect, useRef, useState } from 'react';
import { type Problem, toProblem } from '../../contract/errors';
import { useVisible } from './view';

const RETRY_MS = 3000;
/** However fast revisions come. */
const LEAST_GAP_MS = 500;

export interface IPolled<Value> {
  /** The last answer, which stays while there is a problem. */
  value: Value | null;
  problem: Problem | null;
  refresh(): void;
}

/**
 * Ask again and again, but only while the view can be seen. Another `read` starts afresh, and a
 * null one asks nothing. Without a pause it asks until there is an answer that has no `more`.
 * Another `revision` asks without waiting for the pause.
 */
export function usePolled<Value extends object>(
  read: (() => Promise<Value>) | null,
  pauseMs: number | null,
  revision?: unknown
): IPolled<Value> {
  const visible = useVisible();
  const [round, setRound] = useState(0);
  const [answer, setAnswer] = useState<Omit<IPolled<Value>, 'refresh'> & { to: unknown }>();
  const hurry = useRef<(() => void) | null>(null);
  // This comes first, so that it does not hurry a poll that has only just begun.
  useEffect(() => hurry.current?.(), [revision]);
  useEffect(() => {
    if (!read || !visible) {
      return;
    }
    let isWanted = true;
    let timer: number | undefined;
    const ask = async (): Promise<number | null> => {
      try {
        const value = await read();
        if (isWanted) {
          setAnswer({ to: read, value, problem: null });
        }
        return 'more' in value && value.more ? 0 : pauseMs;
      } catch (error) {
        if (isWanted) {
          const problem = toProblem(error);
          setAnswer(last => ({ to: read, value: last?.to === read ? last.value : null, problem }));
        }
        return Math.max(pauseMs ?? 0, RETRY_MS);
      }
    };
    let isAsking = false;
    let isHurried = false;
    let began = 0;
    const soon = () => Math.max(0, began + LEAST_GAP_MS - Date.now());
    const poll = async () => {
      [isAsking, isHurried, began] = [true, false, Date.now()];
      const pause = document.hidden ? (pauseMs ?? RETRY_MS) : await ask();
      const next = isHurried ? soon() : pause;
      isAsking = false;
      if (isWanted && next !== null) {
        timer = window.setTimeout(poll, next);
      }
    };
    hurry.current = () => {
      isHurried = true;
      if (!isAsking) {
        clearTimeout(timer);
        timer = window.setTimeout(poll, soon());
      }
    };
    void poll();
    return () => {
      isWanted = false;
      hurry.current = null;
      clearTimeout(timer);
    };
  }, [read, pauseMs, visible, round]);
  const refresh = useCallback(() => setRound(count => count + 1), []);
  const { value = null, problem = null } = answer?.to === read ? answer : {};
  return { value, problem, refresh };
}
