import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, open, readFile, rm, writeFile } from 'node:fs/promises';
import { availableParallelism, hostname } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Check } from '../../contract/connection';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { Step } from '../../contract/plan';
import type { Place, RunEvent } from '../../contract/records';
import type { IAttemptRecords, IObservation } from '../../core/runs/attempt';
import { type IAttempt, keys } from '../../core/store/layout';
import { causeAndFix, checked, checkStore } from '../doctor/checks';
import { bundledFile, type IHost } from '../host/host';
import { findInterpreter, findRunner } from '../host/kernels';
import { errorCode, unlessMissing } from '../io/files';
import { memoize } from '../io/memo';
import { isProcessOf } from '../io/processes';
import { FolderStore } from '../stores/folder';
import { keysFromEnvironment, parseStoreAddress, s3Location } from '../stores/location';
import { s3Settings } from '../stores/runner-settings';
import type { IStore } from '../stores/store';
import type { IClearance, ILaunch, ITarget, ITargetListener } from './target';

const LOOK_FOR_NEW_RUNS_MS = 1500;
const LAST_OUTPUT_CHARACTERS = 4000;
/** The runner forks, and is stopped by signals. */
const NOT_ON_WINDOWS =
  'Runs on this machine need Linux or macOS; start JupyterLab or the command in WSL, or run on a cluster.';

function requireLocalRuns(): void {
  if (process.platform === 'win32') {
    throw new SlipwayError('invalid', NOT_ON_WINDOWS);
  }
}

/** Runs each step as a detached process, which outlives whatever started it. */
export class LocalTarget implements ITarget {
  readonly address = { name: 'local' } as const;
  readonly description = 'this machine';
  readonly remote = false;
  readonly pollMs = 250;
  readonly stepsAtOnce = Math.max(4, availableParallelism());

  constructor(readonly host: IHost) {}

  private readonly located = memoize(async (): Promise<[IStore, Record<string, string>]> => {
    const { env, home } = this.host;
    const named = env.SLIPWAY_STORE ? parseStoreAddress(env.SLIPWAY_STORE) : null;
    if (named?.kind === 's3') {
      const location = s3Location(named.uri, keysFromEnvironment(env), env);
      const { S3Store } = await import('../stores/s3');
      const { plain, secret } = s3Settings(location);
      return [new S3Store(location), { ...plain, ...secret }];
    }
    const folder = named?.kind === 'folder' ? named.path : path.join(home, 'store');
    return [new FolderStore(folder), { STORE: folder }];
  });

  async place(): Promise<Place> {
    return { kind: 'local' };
  }

  async store(): Promise<IStore> {
    return (await this.located())[0];
  }

  async wake(): Promise<void> {}

  async complete(step: Step): Promise<Step> {
    return { ...step, training: step.training && { ...step.training, kind: null } };
  }

  async check({ kernel, step }: ILaunch): Promise<IClearance> {
    requireLocalRuns();
    await findRunner(this.host, kernel, step.language);
    return { room: null, notes: [] };
  }

  async manifests(): Promise<object[]> {
    return [];
  }

  async whenThereIsRoom(_: ILaunch, start: () => Promise<void>): Promise<boolean> {
    await start();
    return true;
  }

  /** A training gets a launcher, which keeps a process going for each of its nodes. */
  async launch({ attempt, step, kernel, variables }: ILaunch) {
    requireLocalRuns();
    const { command, env } = await findRunner(this.host, kernel, step.language);
    const scratch = this.scratch(attempt);
    const settings = { ...(await this.located())[1], SCRATCH: scratch };
    const [program, ...options] = command;
    const role = [
      step.training ? 'gang' : 'step',
      attempt.run,
      attempt.step,
      String(attempt.attempt)
    ];
    try {
      await mkdir(scratch, { recursive: true, mode: 0o700 });
      const output = await open(path.join(scratch, 'runner.log'), 'a');
      const child = spawn(program, [...options, bundledFile(this.host, 'runner.pyz'), ...role], {
        cwd: scratch,
        env: {
          ...variables,
          ...env,
          ...Object.fromEntries(step.compute.env.map(({ name, value }) => [name, value])),
          ...Object.fromEntries(
            Object.entries(settings).map(([name, value]) => [`SLIPWAY_RUNNER_${name}`, value])
          )
        },
        stdio: ['ignore', output.fd, output.fd],
        detached: true
      });
      child.unref();
      await once(child, 'spawn').finally(() => output.close());
      return { host: hostname(), pid: child.pid };
    } catch (error) {
      throw new SlipwayError(
        'invalid',
        `The run cannot be started (${messageOf(error)}); check the kernel, and that SLIPWAY_HOME is a folder you may write to.`
      );
    }
  }

  async observe(records: IAttemptRecords): Promise<IObservation> {
    const { attempt, step, start, launch, cancelled } = records;
    const runner = start ?? launch;
    // A laptop's name changes with its network, as on macOS, while its processes go on.
    if (runner && runner.host !== hostname() && !(await this.processOf(records))) {
      return { phase: 'unknown', reason: `It was started on another machine, ${runner.host}.` };
    }
    // In this order, because a resume starts the launcher before it removes the mark.
    const isSuspended = step.training !== null && existsSync(this.suspension(attempt));
    if (await this.processOf(records)) {
      const reason = isSuspended ? 'It is storing its checkpoints, to be suspended.' : null;
      return { phase: start ? 'running' : 'waiting', reason, suspending: isSuspended };
    }
    if (step.training && (isSuspended || existsSync(this.suspension(attempt))) && !cancelled) {
      return { phase: 'suspended', reason: null };
    }
    const work = path.join(this.scratch(attempt), step.training ? 'node-0' : '', 'work');
    const left = existsSync(work) ? `, and its files are still in ${work}` : '';
    return {
      phase: 'ended',
      reason: existsSync(path.join(path.dirname(work), 'disk-full'))
        ? `There was no space left on the disk to record its work${left}; free some space, and resume it.`
        : `Its process ended before it recorded a result, perhaps with the machine${left}; run it again.`
    };
  }

  async events(): Promise<RunEvent[]> {
    return [];
  }

  async lastOutput(attempt: IAttempt): Promise<string> {
    const text = await unlessMissing(
      readFile(path.join(this.scratch(attempt), 'runner.log'), 'utf8')
    );
    return text?.slice(-LAST_OUTPUT_CHARACTERS) ?? '';
  }

  async stop(records: IAttemptRecords): Promise<void> {
    const pid = await this.processOf(records);
    try {
      if (pid) {
        process.kill(pid, 'SIGTERM');
      }
    } catch (error) {
      // It may have ended since it was seen.
      if (errorCode(error) !== 'ESRCH') {
        throw error;
      }
    }
  }

  async suspend(records: IAttemptRecords): Promise<void> {
    await unlessMissing(writeFile(this.suspension(records.attempt), ''));
    await this.stop(records);
  }

  async unsuspend(records: IAttemptRecords, launch: ILaunch): Promise<void> {
    if (!existsSync(this.suspension(records.attempt))) {
      return;
    }
    while (await this.processOf(records)) {
      await sleep(this.pollMs);
    }
    const { pid } = await this.launch(launch);
    await writeFile(path.join(this.scratch(records.attempt), 'resumed.pid'), String(pid));
    await rm(this.suspension(records.attempt), { force: true });
  }

  async remove(attempt: IAttempt): Promise<void> {
    await rm(this.scratch(attempt), { recursive: true, force: true });
  }

  /** Runs that the command line starts or deletes show only in the index. */
  watch(listener: ITargetListener, signal: AbortSignal): void {
    void (async () => {
      let before: string | null = null;
      while (!signal.aborted) {
        try {
          const now = (await (await this.store()).list(keys.runIndex)).join();
          listener.trouble(null);
          if (now !== before) {
            before = now;
            listener.resync();
          }
        } catch (error) {
          listener.trouble(error);
        }
        await sleep(LOOK_FOR_NEW_RUNS_MS, undefined, { signal }).catch(() => undefined);
      }
    })();
  }

  checks(): Promise<Check[]> {
    const onWindows: Check[] =
      process.platform === 'win32'
        ? [{ name: 'Local runs', status: 'warning', ...causeAndFix(NOT_ON_WINDOWS) }]
        : [];
    return Promise.all([
      ...onWindows,
      checked('Default kernel', async () => {
        const { command, env } = await findInterpreter(this.host, 'python3');
        const report =
          'import platform, IPython; print(platform.python_version(), IPython.__version__)';
        const { stdout } = await promisify(execFile)(
          command[0],
          [...command.slice(1), '-c', report],
          { env, windowsHide: true }
        ).catch(() => {
          throw new SlipwayError(
            'invalid',
            `${command[0]} cannot import IPython; install ipykernel in that environment.`
          );
        });
        const [python, ipython] = stdout.trim().split(/\s+/).slice(-2);
        return `Python ${python} with IPython ${ipython}`;
      }),
      checkStore('Local store', () => this.store())
    ]);
  }

  /** The process that stands for an attempt, while it lives. A training has had several. */
  private async processOf({ attempt, step, start, launch }: IAttemptRecords) {
    const runner = start ?? launch;
    const inFile = async (name: string) =>
      Number(await unlessMissing(readFile(path.join(this.scratch(attempt), name), 'utf8')));
    const pids = step.training
      ? [await inFile('launcher.pid'), await inFile('resumed.pid'), launch?.pid]
      : [runner?.pid];
    for (const pid of pids) {
      if (pid && (await isProcessOf(attempt.run, pid))) {
        return pid;
      }
    }
    return null;
  }

  private suspension(attempt: IAttempt): string {
    return path.join(this.scratch(attempt), 'suspended');
  }

  private scratch({ run, step, attempt }: IAttempt): string {
    return path.join(this.host.home, 'scratch', `${run}.${step}.${attempt}`);
  }
}
