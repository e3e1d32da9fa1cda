/** This module is loaded before all else of a command, so it must import little. */

import { realpathSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { HashCache } from '../bundle/hash-cache';
import type { IHost } from '../host/host';
import { expectGitState } from '../runs/git';

const DOCUMENT = /^[^-].*\.(ipynb|py|pipeline)$/i;

/**
 * Looking at each file of a large folder takes as long as a command takes to load, so the two go
 * on side by side. The arguments are not parsed yet: a wrong guess costs only that work.
 */
export function giveHeadStart(host: IHost, [command, ...rest]: string[]): void {
  const document = rest.find(argument => DOCUMENT.test(argument));
  if (!document || !['run', 'plan', 'compile'].includes(command) || availableParallelism() < 2) {
    return;
  }
  let folder: string;
  try {
    folder = realpathSync.native(path.dirname(document));
  } catch {
    return; // the command will say what is wrong
  }
  const checked = HashCache.checkAhead(host.home, folder);
  if (checked && command === 'run') {
    expectGitState(path.join(folder, path.basename(document)), host.env, checked);
  }
}
