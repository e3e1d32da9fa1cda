import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { errorCode } from './files';

/** PowerShell takes about a second to start, and an id is not given anew while its process lives. */
const BELIEVED_MS = 30_000;
const believed = new Map<number, { line: Promise<string | null>; time: number }>();

export type ProcessTable = 'proc' | 'ps' | 'powershell';

function ownTable(): ProcessTable {
  if (process.platform === 'win32') {
    return 'powershell';
  }
  return existsSync('/proc/self/cmdline') ? 'proc' : 'ps';
}

/** Process ids are used again, so the command line must name the run too, where it can be read. */
export async function isProcessOf(run: string, pid: number, table = ownTable()): Promise<boolean> {
  if (table === 'proc') {
    return (await readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '')).includes(run);
  }
  if (!isAlive(pid)) {
    believed.delete(pid);
    return false;
  }
  const line = await (table === 'ps' ? byPs(pid) : byPowerShell(pid));
  return line?.includes(run) ?? true;
}

/** Another user's process is none of ours. */
function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

function byPs(pid: number): Promise<string | null> {
  return outputOf('ps', ['-ww', '-o', 'args=', '-p', String(pid)]).catch((error: unknown) =>
    errorCode(error) === 'ENOENT' ? null : ''
  );
}

function byPowerShell(pid: number): Promise<string | null> {
  if (Date.now() - (believed.get(pid)?.time ?? 0) > BELIEVED_MS) {
    const script = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CommandLine`;
    const line = outputOf('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script]);
    believed.set(pid, { line: line.catch(() => null), time: Date.now() });
  }
  return believed.get(pid)!.line;
}

async function outputOf(program: string, args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { windowsHide: true, timeout: 20_000 })).stdout;
}
