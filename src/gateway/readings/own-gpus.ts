import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type IGpus,
  NO_ANSWER,
  noGpus,
  NOT_INSTALLED,
  NVIDIA_SMI_ARGUMENTS,
  readNvidiaSmi
} from '../../core/readings/nvidia-smi';

const PATIENCE_MS = 5000;
const KILL_AFTER_MS = 30_000;
const LOOK_AGAIN_AFTER_MS = 5 * 60_000;

/** Asks nvidia-smi, one process at a time: one that hangs in the driver may not even be killable. */
export class OwnGpus {
  private isAsking = false;
  private absent: { answer: IGpus; until: number } | null = null;

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly patienceMs = PATIENCE_MS
  ) {}

  async read(): Promise<IGpus> {
    if (this.absent && Date.now() < this.absent.until) {
      return this.absent.answer;
    }
    if (this.isAsking) {
      return NO_ANSWER;
    }
    this.isAsking = true;
    const asked = this.ask().finally(() => (this.isAsking = false));
    const answer = await Promise.race([asked, sleep(this.patienceMs, NO_ANSWER, { ref: false })]);
    if (answer.missing?.why === 'absent') {
      this.absent = { answer, until: Date.now() + LOOK_AGAIN_AFTER_MS };
    }
    return answer;
  }

  private ask(): Promise<IGpus> {
    const options = { env: this.env, timeout: KILL_AFTER_MS, killSignal: 'SIGKILL' } as const;
    return new Promise<IGpus>(resolve =>
      execFile('nvidia-smi', NVIDIA_SMI_ARGUMENTS, options, (error, stdout, stderr) => {
        const code = error ? error.code : 0;
        if (typeof code === 'number') {
          resolve(readNvidiaSmi(`${stdout}\n${stderr}`, code));
        } else {
          resolve(code === 'ENOENT' ? NOT_INSTALLED : cannotRun(code ?? error?.signal));
        }
      })
    ).catch((error: NodeJS.ErrnoException) => cannotRun(error.code));
  }
}

function cannotRun(cause: string | undefined): IGpus {
  return noGpus(
    cause === 'EACCES' ? 'forbidden' : 'unreachable',
    `nvidia-smi cannot be run (${cause}); try it in a terminal.`
  );
}
