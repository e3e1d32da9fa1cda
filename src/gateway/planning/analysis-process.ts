import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { SlipwayError } from '../../contract/errors';
import type { IInterpreter } from '../host/kernels';

const ANSWER_MARK = 'facts ';
const IDLE_MS = 60_000;

/** A Python process that answers lines in order. It starts when asked and ends when idle. */
export class AnalysisProcess {
  private child: ChildProcessWithoutNullStreams | null = null;
  private waiting: { resolve(line: string): void; reject(error: Error): void }[] = [];
  private idle: NodeJS.Timeout | undefined;

  constructor(
    private readonly interpreter: IInterpreter,
    private readonly zipapp: string
  ) {}

  dispose(): void {
    this.child?.stdin.end();
    this.child = null;
  }

  ask(question: string): Promise<string> {
    const child = (this.child ??= this.start());
    clearTimeout(this.idle);
    this.idle = setTimeout(() => this.dispose(), IDLE_MS).unref();
    return new Promise((resolve, reject) => {
      this.waiting.push({ resolve, reject });
      child.stdin.write(`${question}\n`);
    });
  }

  private start(): ChildProcessWithoutNullStreams {
    const [program, ...options] = this.interpreter.command;
    const child = spawn(program, [...options, this.zipapp], { env: this.interpreter.env });
    const waiting: typeof this.waiting = (this.waiting = []);
    let complaint = '';
    const fail = (cause: string) => {
      this.child = this.child === child ? null : this.child;
      const message = `The kernel's Python, ${program}, could not read the notebook (${cause}); repair the kernel or choose another.`;
      waiting.splice(0).forEach(asker => asker.reject(new SlipwayError('invalid', message)));
    };
    createInterface(child.stdout).on('line', line => {
      if (line.startsWith(ANSWER_MARK)) {
        waiting.shift()?.resolve(line.slice(ANSWER_MARK.length));
      }
    });
    createInterface(child.stderr).on('line', line => (complaint = line || complaint));
    child.stdin.on('error', () => undefined); // `close` reports it
    child.on('error', error => fail(error.message));
    child.on('close', status => fail(complaint || `it ended with status ${status}`));
    return child;
  }
}
