import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Process ids are used again, so the command line must name the run too. */
export async function isProcessOf(run: string, pid: number): Promise<boolean> {
  const line = existsSync('/proc/self/cmdline')
    ? readFile(`/proc/${pid}/cmdline`, 'utf8')
    : promisify(execFile)('ps', ['-ww', '-o', 'args=', '-p', String(pid)]).then(ps => ps.stdout);
  return (await line.catch(() => '')).includes(run);
}
