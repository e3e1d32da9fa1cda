import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { LocalBoard, LocalSource } from '../../contract/tensorboards';
import { clause } from '../../core/kubernetes/clause';
import { findInterpreter, type IInterpreter } from '../host/kernels';
import { resolveUnderRoot, sha256, unlessMissing } from '../io/files';
import { linesOf } from '../io/http';
import type { StoredRun } from '../runs/stored-run';
import type { Session } from '../server/session';
import { FolderStore } from '../stores/folder';
import { layOutEventFiles } from './of-run';
import type { IBoardServer } from './pages';

/** Each holds some hundred megabytes of the server's memory. */
const MOST_BOARDS = 8;
/** local_tensorboard.py exits so where it cannot be imported. */
const NOT_INSTALLED = 3;

interface IRunning extends IBoardServer {
  board: LocalBoard;
  logs: string;
  child: ChildProcess;
}

/** The TensorBoards on this machine. Each is a child that ends when its standard input closes. */
export class LocalBoards {
  private readonly starting = new Map<string, Promise<IRunning>>();
  private readonly running = new Map<string, IRunning>();

  constructor(private readonly session: Session) {}

  list(): LocalBoard[] {
    return [...this.running.values()].map(({ board }) => board).reverse();
  }

  find(name: string): IRunning {
    const found = this.running.get(name);
    if (!found) {
      throw new SlipwayError('not-found', 'That TensorBoard has stopped; open it again.');
    }
    return found;
  }

  async start({ run: id, folder = '' }: LocalSource): Promise<LocalBoard> {
    const run = id ? await this.session.run(id) : null;
    const logs = run ? null : await this.requireFolder(folder);
    const name = id ?? `folder-${sha256(logs!).slice(0, 12)}`;
    const known = this.running.get(name);
    if (known) {
      await (run && layOutEventFiles(run, new FolderStore(known.logs), ''));
      return known.board;
    }
    if (!this.starting.has(name)) {
      const board = { name, created: Date.now(), ...(run ? { run: id } : { folder }) };
      const launching = logs ? this.launch(board, logs, null) : this.launchFor(board, run!);
      this.starting.set(
        name,
        launching.finally(() => this.starting.delete(name))
      );
    }
    return (await this.starting.get(name)!).board;
  }

  async stop(name: string): Promise<void> {
    const child = this.running.get(name)?.child;
    if (child) {
      child.stdin!.end();
      await once(child, 'exit');
    }
  }

  private async requireFolder(folder: string): Promise<string> {
    const logs = await resolveUnderRoot(this.session.root, folder || '.');
    if (!(await unlessMissing(stat(logs)))?.isDirectory()) {
      throw new SlipwayError(
        'invalid',
        `Folder "${folder}" does not exist; write its path as the file browser shows it.`
      );
    }
    return logs;
  }

  private async launchFor(board: LocalBoard, run: StoredRun): Promise<IRunning> {
    const parent = path.join(this.session.host.home, 'tensorboards');
    await mkdir(parent, { recursive: true, mode: 0o700 });
    const logs = await mkdtemp(path.join(parent, `${board.name}-`));
    try {
      await layOutEventFiles(run, new FolderStore(logs), '');
      return await this.launch(board, logs, run.plan.kernel);
    } catch (error) {
      await rm(logs, { recursive: true, force: true });
      throw error;
    }
  }

  /** In the first Python that has TensorBoard: the run's kernel, the default one, or the server's. */
  private async launch(board: LocalBoard, logs: string, kernel: string | null): Promise<IRunning> {
    const { host } = this.session;
    if (this.running.size >= MOST_BOARDS) {
      throw new SlipwayError(
        'conflict',
        `${MOST_BOARDS} TensorBoards are running on this machine; stop one under Workspace.`
      );
    }
    const kernels = [kernel ?? [], 'python3'].flat();
    const found = await Promise.all(kernels.map(one => findInterpreter(host, one).catch(() => [])));
    const pythons = [...found.flat(), { command: [host.python], env: host.env }];
    for (const python of new Map(pythons.map(one => [one.command.join(), one])).values()) {
      const running = await this.spawn(python, board, logs);
      if (running) {
        return running;
      }
    }
    throw new SlipwayError(
      'invalid',
      'TensorBoard is not installed; run "%pip install tensorboard" in a notebook, and try again.'
    );
  }

  private async spawn({ command, env }: IInterpreter, board: LocalBoard, logs: string) {
    const script = path.join(this.session.host.bundled, '..', 'local_tensorboard.py');
    const child = spawn(command[0], [...command.slice(1), script], { env, windowsHide: true });
    let errors = '';
    child.stderr.on('data', (text: Buffer) => (errors = `${errors}${text}`.slice(-2000)));
    const ended = new Promise<number | null>(resolve =>
      child.on('close', resolve).on('error', () => resolve(NOT_INSTALLED))
    );
    // Other users of this machine can reach its port and read its arguments, but not this.
    const prefix = `/${randomBytes(24).toString('hex')}`;
    child.stdin.on('error', () => undefined);
    child.stdin.write(`${JSON.stringify({ logs, prefix, isCopy: Boolean(board.run) })}\n`);
    for await (const line of linesOf(child.stdout.iterator({ destroyOnReturn: false }))) {
      const [, port] = /^slipway: port (\d+)/.exec(line.toString()) ?? [];
      if (port) {
        const running = { board, logs, child, url: new URL(`http://127.0.0.1:${port}${prefix}/`) };
        this.running.set(board.name, running);
        child.on('exit', () => this.running.delete(board.name));
        child.stdout.on('data', () => undefined);
        return running;
      }
    }
    if ((await ended) === NOT_INSTALLED) {
      return null;
    }
    throw new SlipwayError(
      'invalid',
      `TensorBoard did not start (${clause(errors.trim().split('\n').at(-1) || 'it said nothing')}); repair its installation.`
    );
  }
}
