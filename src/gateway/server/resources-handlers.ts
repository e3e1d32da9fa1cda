import type { resourcesOperations } from '../../contract/resources';
import type { Handlers } from './handlers';
import type { Session } from './session';

export function resourcesHandlers(_: Session): Pick<Handlers, keyof typeof resourcesOperations> {
  return {};
}
