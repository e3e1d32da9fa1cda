import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { type Files, temporaryFolder, writeFiles } from './notebooks';

export const REPOSITORY = path.resolve(__dirname, '../..');
/** The environment in which the built wheel is installed. */
export const VENV = process.env.SLIPWAY_TEST_VENV ?? path.join(REPOSITORY, '.venv');
export const PYTHON = path.join(VENV, 'bin', 'python');
export const RUNNER = path.join(REPOSITORY, 'jupyterlab_slipway', 'bundled', 'runner.pyz');
/** Where testbed/install.sh and install-long.sh put their programs. */
export const TESTBED = process.env.TESTBED ?? '/var/tmp/slipway-testbed';

export interface IOutcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** A user's folder, with a home of its own so that nothing of the machine's leaks in. */
export class Project {
  readonly top = temporaryFolder();
  readonly folder = path.join(this.top, 'work');
  readonly home = path.join(this.top, 'state');
  readonly env: NodeJS.ProcessEnv;

  constructor(files: Files = {}, env: NodeJS.ProcessEnv = {}) {
    writeFiles(this.top, { 'home/.keep': '', 'work/.keep': '' });
    this.write(files);
    this.env = {
      PATH: `${path.join(VENV, 'bin')}${path.delimiter}${process.env.PATH}`,
      HOME: path.join(this.top, 'home'),
      TMPDIR: process.env.TMPDIR,
      LANG: 'C.UTF-8',
      SLIPWAY_HOME: this.home,
      // Matplotlib's font cache takes seconds to build, so all projects share one.
      MPLCONFIGDIR: path.join(REPOSITORY, '.cache', 'matplotlib'),
      ...Object.fromEntries(
        Object.entries(process.env).filter(([name]) => name.startsWith('OPENBLAS_'))
      ),
      ...env
    };
  }

  write(files: Files): void {
    writeFiles(this.folder, files);
  }

  read(name: string): string {
    return readFileSync(path.resolve(this.folder, name), 'utf8');
  }

  /** Every file under the state folder. */
  stored(): string[] {
    const entries = existsSync(this.home)
      ? readdirSync(this.home, { recursive: true, withFileTypes: true })
      : [];
    return entries
      .filter(entry => entry.isFile())
      .map(entry => path.join(entry.parentPath, entry.name));
  }

  start(
    program: string,
    args: string[]
  ): { child: ChildProcess; seen: IOutcome; done: Promise<IOutcome> } {
    const child = spawn(program, args, {
      cwd: this.folder,
      env: this.env,
      stdio: ['ignore', 'pipe', 'pipe']
    });
    const seen: IOutcome = { status: null, stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', text => (seen.stdout += text));
    child.stderr.setEncoding('utf8').on('data', text => (seen.stderr += text));
    return { child, seen, done: once(child, 'close').then(([status]) => ({ ...seen, status })) };
  }

  startSlipway(...args: string[]) {
    return this.start(path.join(VENV, 'bin', 'jupyter'), ['slipway', ...args]);
  }

  slipway(...args: string[]): Promise<IOutcome> {
    return this.startSlipway(...args).done;
  }

  /** The output of a command that must succeed. */
  async output(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await this.slipway(...args);
    if (status !== 0) {
      throw new Error(`jupyter slipway ${args.join(' ')} ended with ${status}:\n${stderr}`);
    }
    return stdout;
  }

  async json(...args: string[]) {
    return JSON.parse(await this.output(...args, '--json'));
  }

  async detach(...args: string[]): Promise<string> {
    return (await this.output('run', ...args, '--detach')).trim();
  }
}
