import { readFile } from 'node:fs/promises';
import { SlipwayError } from '../../contract/errors';
import type { Notebook } from '../../contract/notebook';
import type { OutlineStep } from '../../contract/outline';
import type { Step } from '../../contract/plan';
import { runnableCells } from '../../core/plan/steps';
import { toGang } from '../../core/training/gang';
import { TrainingCode } from '../../core/training/guess';
import type { ICollected } from '../bundle/collect';

const LARGEST_MODULE_BYTES = 1 << 20;

/** Give each step that trains its gang. The outline's steps are in the same order. */
export async function planTraining(
  steps: Step[],
  outlined: OutlineStep[],
  notebook: Notebook,
  { files }: ICollected
): Promise<{ steps: Step[]; notes: string[] }> {
  const notes: string[] = [];
  if (!outlined.some(step => step.training)) {
    return { steps, notes };
  }
  const modules: string[] = [];
  for (const { name, size, path } of files) {
    if (/\.(py|sh)$/i.test(name) && size < LARGEST_MODULE_BYTES) {
      modules.push(await readFile(path, 'utf8'));
    }
  }
  const sources = (cells: number[]) => cells.map(cell => notebook.cells[cell].source);
  const planned = steps.map((step, at) => {
    const { training } = outlined[at];
    if (!training) {
      return step;
    }
    const about = (text: string) => (steps.length > 1 ? `Step ${step.name}: ${text}` : text);
    const later = new Set(steps.slice(at + 1).flatMap(({ cells }) => cells));
    const reachable = runnableCells(notebook).filter(cell => !later.has(cell));
    try {
      const { gang, note } = toGang(training, step.compute, {
        own: new TrainingCode(sources(step.cells)),
        all: new TrainingCode([...sources(reachable), ...modules])
      });
      notes.push(...(note ? [about(note)] : []));
      return { ...step, training: gang };
    } catch (error) {
      throw error instanceof SlipwayError
        ? new SlipwayError(error.code, about(error.message))
        : error;
    }
  });
  return { steps: planned, notes };
}
