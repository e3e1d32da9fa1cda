import type { Session } from '../server/session';

export function tuningHandlers(_session: Session) {
  return {};
}
