import type { historyOperations } from '../../contract/history';
import type { Handlers } from './handlers';
import type { Session } from './session';

export function historyHandlers(_: Session): Pick<Handlers, keyof typeof historyOperations> {
  return {};
}
