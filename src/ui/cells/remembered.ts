/** The runs that this tab's notebooks wait for, so that a reload finds them again. */
const keyOf = (path: string) => `slipway:cells:${path}`;

export function awaitedRuns(path: string): string[] {
  return sessionStorage.getItem(keyOf(path))?.split(' ').filter(Boolean) ?? [];
}

export function setAwaited(path: string, id: string, isAwaited: boolean): void {
  const others = awaitedRuns(path).filter(other => other !== id);
  sessionStorage.setItem(keyOf(path), [...others, ...(isAwaited ? [id] : [])].join(' '));
}
