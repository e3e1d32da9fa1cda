import type { Compute, Notebook, Split } from '../../contract/notebook';
import type { Outline, Warning } from '../../contract/outline';
import type { Parameter, Preview, Sharing, Step } from '../../contract/plan';
import type { TrainRequest } from '../../contract/train-request';
import { hourlyCost } from '../../core/training/members';
import type { ICollected } from '../bundle/collect';
import type { Team } from '../profiles/team';

const LARGEST_SHOWN = 200;

export interface IOutlineRequest {
  /** The notebook's absolute path. */
  file: string;
  /** Nothing outside this folder is bundled. */
  root: string;
  /** The live document; without it the file is read. */
  notebook?: unknown;
  split: Split;
  /** Laid over the notebook's own, and under each step's. */
  compute?: Partial<Compute>;
  /** For a Python script. */
  arguments?: string[];
  train?: TrainRequest;
}

export interface IDraftRequest extends IOutlineRequest {
  parameters: Record<string, string>;
  /** Whether the steps will run away from this machine's files. */
  remote: boolean;
  include?: string[];
  /** Whose shared profiles count. Absent on the local target. */
  team?: Team;
}

/** A plan before anything of it is stored. */
export interface IDraft {
  file: string;
  notebook: Notebook;
  kernel: string;
  parameters: Parameter[];
  values: Record<string, string>;
  outline: Pick<Outline, 'steps' | 'prelude'>;
  /** A `key` here is any text but null; submitting makes the real one. */
  steps: Step[];
  sharing: Sharing | null;
  collected: ICollected;
  warnings: Warning[];
}

export function toPreview(draft: IDraft): Preview {
  const { outline, steps, parameters, collected, warnings } = draft;
  const files = collected.files.map(({ name, size }) => ({ name, size }));
  return {
    ...outline,
    steps: outline.steps.map((step, at) => {
      const { training } = steps[at];
      return { ...step, training, hourlyCost: hourlyCost(step.compute, training) };
    }),
    parameters,
    files: {
      count: files.length,
      bytes: files.reduce((sum, file) => sum + file.size, 0),
      largest: files.sort((a, b) => b.size - a.size).slice(0, LARGEST_SHOWN),
      held: collected.held
    },
    warnings
  };
}
