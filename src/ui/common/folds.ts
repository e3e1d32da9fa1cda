import { PageConfig } from '@jupyterlab/coreutils';

const keyOf = (id: string) => `slipway:unfolded:${PageConfig.getBaseUrl()}:${id}`;

/** Whether a section was left unfolded in this browser. Undefined if it was never touched. */
export function wasUnfolded(id: string): boolean | undefined {
  try {
    const kept = localStorage.getItem(keyOf(id));
    return kept === null ? undefined : kept === 'true';
  } catch {
    return undefined;
  }
}

export function rememberUnfolded(id: string, isOpen: boolean): void {
  try {
    localStorage.setItem(keyOf(id), String(isOpen));
  } catch {
    // The browser's storage is full or off, and the sections work without it.
  }
}
