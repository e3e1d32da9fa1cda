import { readFile } from 'node:fs/promises';
import { SlipwayError } from '../../contract/errors';
import type { Outline } from '../../contract/outline';
import type { Step } from '../../contract/plan';
import { toGang } from '../../core/training/gang';
import { TrainingCode } from '../../core/training/guess';
import type { ICollected } from '../bundle/collect';
import { decodeText, unlessMissing } from '../io/files';
import { portableRelative } from '../io/paths';
import type { IRunStudy } from './study';

const LARGEST_MODULE_BYTES = 1 << 20;

/** Give each step that trains its gang. The outline's steps are in the same order. */
export async function planTraining(
  { steps, notebook, sharing }: Pick<IRunStudy, 'steps' | 'notebook' | 'sharing'>,
  outline: Pick<Outline, 'steps' | 'prelude'>,
  collected: ICollected
): Promise<{ steps: Step[]; notes: string[] }> {
  const notes: string[] = [];
  if (!outline.steps.some(step => step.training)) {
    return { steps, notes };
  }
  const files = await readCode(collected);
  const sources = (cells: number[]) => cells.map(cell => notebook.cells[cell].source);
  const planned = steps.map((step, at) => {
    const { training } = outline.steps[at];
    if (!training) {
      return step;
    }
    const about = (text: string) => (steps.length > 1 ? `Step ${step.name}: ${text}` : text);
    const earlier = sharing ? steps.slice(0, at).flatMap(({ cells }) => cells) : [];
    const code = new TrainingCode({
      own: sources(step.cells),
      earlier: sources([...outline.prelude, ...earlier]),
      files: new Map(files.map(([name, text]) => [portableRelative(step.folder, name), text]))
    });
    try {
      const settled = toGang(training, step.compute, code);
      notes.push(...settled.notes.map(about));
      return { ...step, training: settled.gang };
    } catch (error) {
      throw error instanceof SlipwayError
        ? new SlipwayError(error.code, about(error.message))
        : error;
    }
  });
  return { steps: planned, notes };
}

async function readCode({ files }: ICollected): Promise<[string, string][]> {
  const found: [string, string][] = [];
  for (const file of files.list()) {
    const isCode = /\.(py|sh)$/i.test(file.name) && file.size < LARGEST_MODULE_BYTES;
    const bytes = isCode && (await unlessMissing(readFile(file.path)));
    if (bytes) {
      found.push([file.name, decodeText(bytes)]);
    }
  }
  return found;
}
