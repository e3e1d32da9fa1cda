/** This module is loaded before all else of a command, so it must import little. */

import { realpathSync } from 'node:fs';
import path from 'node:path';
import type { IHost } from '../host/host';
import { expectGitState } from '../runs/git';

const DOCUMENT = /^[^-].*\.(ipynb|py|pipeline)$/i;

/**
 * git looks at each file of a folder, and can do so while the command loads. The arguments are
 * not parsed yet: a wrong guess costs only that work.
 */
export function giveHeadStart(host: IHost, [command, ...rest]: string[]): void {
  const document = rest.find(argument => DOCUMENT.test(argument));
  if (document && command === 'run') {
    try {
      expectGitState(realpathSync.native(path.dirname(document)), host.env);
    } catch {
      // The command will say what is wrong.
    }
  }
}
