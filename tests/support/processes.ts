import { readdirSync, readFileSync } from 'node:fs';
import { errorCode } from '../../src/gateway/io/files';

/** The processes in these roles, such as `conduct` or `step`, that work for a run. Pods' too. */
export function processesOf(run: string, roles: string[]): number[] {
  const isOfRun = (pid: string) => {
    try {
      const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
      return roles.includes(words[words.indexOf(run) - 1]);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').filter(isOfRun).map(Number);
}

/** One may have ended since it was found. */
export function killAll(pids: number[]): void {
  for (const pid of pids) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if (errorCode(error) !== 'ESRCH') {
        throw error;
      }
    }
  }
}
