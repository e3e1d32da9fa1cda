import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { SlipwayError } from '../../contract/errors';
import { Facts } from '../../contract/facts';
import type { IInterpreter } from '../host/kernels';

const ANSWER_MARK = 'facts ';
const IDLE_MS = 60_000;
const MOST_REMEMBERED = 20_000;

/** Asks the kernel's own Python for facts about code, and remembers the answers. */
export class Analyser {
  private child: ChildProcessWithoutNullStreams | null = null;
  private waiting: { resolve(line: string): void; reject(error: Error): void }[] = [];
  private readonly known = new Map<string, Facts>();
  private idle: NodeJS.Timeout | undefined;

  constructor(
    private readonly interpreter: IInterpreter,
    private readonly zipapp: string
  ) {}

  async facts(sources: string[]): Promise<Facts[]> {
    const found = new Map(sources.map(source => [source, this.known.get(source)]));
    const unknown = [...found.keys()].filter(source => !found.get(source));
    if (unknown.length) {
      const answers = z.array(Facts).parse(JSON.parse(await this.ask(JSON.stringify(unknown))));
      if (this.known.size > MOST_REMEMBERED) {
        this.known.clear();
      }
      unknown.forEach((source, index) => {
        this.known.set(source, answers[index]);
        found.set(source, answers[index]);
      });
    }
    return sources.map(source => found.get(source)!);
  }

  dispose(): void {
    this.child?.stdin.end();
    this.child = null;
  }

  private ask(question: string): Promise<string> {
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
