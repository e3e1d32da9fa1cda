import type { Session } from '../server/session';

export function servingHandlers(_session: Session) {
  return {};
}
