import type { Session } from './session';

export function secretsHandlers(_: Session) {
  return {};
}
