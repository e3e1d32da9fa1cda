import { PageConfig } from '@jupyterlab/coreutils';
import * as z from 'zod';
import { Choices } from './choices';

const STORAGE_KEY = `slipway:train:${PageConfig.getBaseUrl()}`;
const MOST_KEPT = 100;

const Remembered = z.object({
  path: z.string(),
  scope: z.string(),
  /** The choices that the file itself made at the time. */
  insteadOf: z.string(),
  choices: Choices
});
type Remembered = z.infer<typeof Remembered>;

/** The last choices for a file's steps, newest first. They are kept in the browser, not the file. */
export function recall(path: string): Remembered[] {
  return recallAll().filter(entry => entry.path === path);
}

/** Whether an entry's `insteadOf` is these choices, even if it was kept before a field was added. */
export function isSame(insteadOf: string, choices: Choices): boolean {
  try {
    return JSON.stringify(Choices.parse(JSON.parse(insteadOf))) === JSON.stringify(choices);
  } catch {
    return false;
  }
}

export function remember(entry: Remembered): void {
  const others = recallAll().filter(
    ({ path, scope }) => path !== entry.path || scope !== entry.scope
  );
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([entry, ...others].slice(0, MOST_KEPT)));
  } catch {
    // The browser's storage is full, and the form works without it.
  }
}

function recallAll(): Remembered[] {
  try {
    return z.array(Remembered).parse(JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '[]'));
  } catch {
    return [];
  }
}
