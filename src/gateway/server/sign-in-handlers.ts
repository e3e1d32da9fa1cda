import type { Session } from './session';

export function signInHandlers(_: Session) {
  return {};
}
