import type { readingsOperations } from '../../contract/readings';
import type { Handlers } from './handlers';
import type { Session } from './session';

export function readingsHandlers(_: Session): Pick<Handlers, keyof typeof readingsOperations> {
  return {};
}
