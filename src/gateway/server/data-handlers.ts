import type { Session } from './session';

export function dataHandlers(_: Session) {
  return {};
}
