import { execFile } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import type { GitState } from '../../contract/plan';

const PATIENCE_MS = 3000;

const expected = new Map<string, Promise<GitState | undefined>>();

/** Undefined without git, a repository or a commit. A run never fails for it. */
export function gitStateOf(file: string, env: NodeJS.ProcessEnv): Promise<GitState | undefined> {
  const folder = path.dirname(file);
  return expected.get(folder) ?? askGit(folder, env);
}

/** For a command that will want the state of this folder: ask now. */
export function expectGitState(folder: string, env: NodeJS.ProcessEnv): void {
  expected.set(folder, askGit(folder, env));
}

async function askGit(folder: string, env: NodeJS.ProcessEnv): Promise<GitState | undefined> {
  const quietly = ['--no-optional-locks', '-c', 'core.fsmonitor=false'];
  const status = ['status', '--porcelain=v2', '--branch', '--no-ahead-behind', '-uno', '.'];
  const asked = promisify(execFile)('git', [...quietly, ...status], {
    cwd: folder,
    env,
    timeout: PATIENCE_MS
  });
  giveWay(asked.child.pid);
  const { stdout } = await asked.catch(() => ({ stdout: '' }));
  const commit = /^# branch\.oid ([0-9a-f]+)$/m.exec(stdout)?.[1];
  const branch = /^# branch\.head (?!\(detached\))(.+)$/m.exec(stdout)?.[1] ?? null;
  return commit ? { commit, branch, isChanged: /^[12u] /m.test(stdout) } : undefined;
}

/** Its twenty threads would take the core of the command that it runs beside. */
function giveWay(pid: number | undefined): void {
  try {
    if (pid) {
      setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
    }
  } catch {
    // It has ended already, or is lower than that.
  }
}
