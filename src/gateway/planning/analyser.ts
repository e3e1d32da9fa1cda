import { availableParallelism } from 'node:os';
import type { Facts } from '../../contract/facts';
import type { IInterpreter } from '../host/kernels';
import { AnalysisProcess } from './analysis-process';

const MOST_REMEMBERED = 20_000;
/** Answers are read here while Python works on the next question. */
const SOURCES_PER_QUESTION = 100;
/** Fewer would not repay the start of another process. */
const SOURCES_PER_PROCESS = 400;
const MOST_PROCESSES = 4;

/** Asks the kernel's own Python for facts about code, and remembers the answers. */
export class Analyser {
  private readonly processes: AnalysisProcess[];
  private readonly known = new Map<string, Facts>();

  constructor(interpreter: IInterpreter, zipapp: string) {
    const length = Math.min(availableParallelism(), MOST_PROCESSES);
    this.processes = Array.from({ length }, () => new AnalysisProcess(interpreter, zipapp));
  }

  async facts(sources: string[]): Promise<Facts[]> {
    const found = new Map(sources.map(source => [source, this.known.get(source)]));
    const unknown = [...found.keys()].filter(source => !found.get(source));
    if (unknown.length && this.known.size > MOST_REMEMBERED) {
      this.known.clear();
    }
    const helping = this.processes.slice(0, Math.max(1, unknown.length / SOURCES_PER_PROCESS));
    const length = Math.ceil(unknown.length / SOURCES_PER_QUESTION);
    const questions = Array.from({ length }, async (_, at) => {
      const asked = unknown.slice(at * SOURCES_PER_QUESTION, (at + 1) * SOURCES_PER_QUESTION);
      const answer = await helping[at % helping.length].ask(JSON.stringify(asked));
      // Checking them against the schema would take a sixth of planning; a test does that.
      (JSON.parse(answer) as Facts[]).forEach((facts, index) => {
        this.known.set(asked[index], facts);
        found.set(asked[index], facts);
      });
    });
    await Promise.all(questions);
    return sources.map(source => found.get(source)!);
  }

  dispose(): void {
    this.processes.forEach(process => process.dispose());
  }
}
