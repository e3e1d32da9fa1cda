import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import type { GitState } from '../../contract/plan';
import { memoize } from '../io/memo';

const PATIENCE_MS = 3000;

const expected = new Map<string, () => Promise<GitState | undefined>>();

/** Undefined without git, a repository or a commit. A run never fails for it. */
export function gitStateOf(file: string, env: NodeJS.ProcessEnv): Promise<GitState | undefined> {
  return expected.get(file)?.() ?? askGit(file, env);
}

/** For a command that will want the state of a large folder: ask as soon as `when` settles. */
export function expectGitState(file: string, env: NodeJS.ProcessEnv, when: Promise<void>): void {
  const ask = memoize(() => askGit(file, env));
  expected.set(file, ask);
  void when.then(ask);
}

async function askGit(file: string, env: NodeJS.ProcessEnv): Promise<GitState | undefined> {
  const quietly = ['--no-optional-locks', '-c', 'core.fsmonitor=false'];
  const status = ['status', '--porcelain=v2', '--branch', '--no-ahead-behind', '-uno', '.'];
  const { stdout } = await promisify(execFile)('git', [...quietly, ...status], {
    cwd: path.dirname(file),
    env,
    timeout: PATIENCE_MS
  }).catch(() => ({ stdout: '' }));
  const commit = /^# branch\.oid ([0-9a-f]+)$/m.exec(stdout)?.[1];
  const branch = /^# branch\.head (?!\(detached\))(.+)$/m.exec(stdout)?.[1] ?? null;
  return commit ? { commit, branch, isChanged: /^[12u] /m.test(stdout) } : undefined;
}
