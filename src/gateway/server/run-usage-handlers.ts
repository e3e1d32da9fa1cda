import type { runUsageOperations } from '../../contract/run-usage';
import type { Handlers } from './handlers';
import type { Session } from './session';

export function runUsageHandlers(_: Session): Pick<Handlers, keyof typeof runUsageOperations> {
  return {};
}
