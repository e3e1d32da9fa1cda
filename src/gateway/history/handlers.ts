import type { History, historyOperations } from '../../contract/history';
import { readSettings } from '../host/settings';
import type { HandlersOf } from '../server/handlers-of';
import type { Session } from '../server/session';
import { readHistory } from './history';

const SHARED_FOR_MS = 10_000;

export function historyHandlers(session: Session): HandlersOf<typeof historyOperations> {
  /** All tabs share a read, while it lasts and a little after. */
  const reads = new Map<string, Promise<History>>();
  return {
    async history({ seconds }) {
      const settings = await readSettings(session.host);
      const key = JSON.stringify([seconds, session.cluster.current?.choice, settings]);
      const read =
        reads.get(key) ??
        readHistory(session, seconds).finally(() =>
          setTimeout(() => reads.delete(key), SHARED_FOR_MS).unref()
        );
      reads.set(key, read);
      return read;
    }
  };
}
