import { UUID } from '@lumino/coreutils';

const DOUBLE_CLICK_MS = 1000;
const recent = new Map<string, Promise<unknown>>();

/**
 * Start a run once, however often it is asked for while the first request is under way or within
 * a double click of it. `start` gets the id that makes its own retries harmless.
 */
export function startOnce<T>(
  what: string,
  start: (requestId: string) => Promise<T>
): Promise<T | undefined> {
  const earlier = recent.get(what) as Promise<T> | undefined;
  if (earlier) {
    return earlier.catch(() => undefined); // the first caller reports the failure
  }
  const started = start(UUID.uuid4());
  recent.set(what, started);
  const pause = new Promise(resolve => setTimeout(resolve, DOUBLE_CLICK_MS));
  void Promise.allSettled([started, pause]).then(() => recent.delete(what));
  return started;
}
