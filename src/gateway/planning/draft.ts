import type { ClusterChoice } from '../../contract/connection';
import type { Compute, Notebook, Split } from '../../contract/notebook';
import type { Outline, Warning } from '../../contract/outline';
import type { BlobRef, Parameter, Preview, Sharing, Step } from '../../contract/plan';
import type { TrainRequest } from '../../contract/train-request';
import { hourlyCost } from '../../core/training/members';
import type { ICollected } from '../bundle/collect';
import type { Team } from '../profiles/team';
import type { IStore } from '../stores/store';
import type { Analysers } from './analysers';
import type { IStudy } from './study';

const LARGEST_SHOWN = 200;

export interface IOutlineRequest {
  /** The notebook's absolute path. */
  file: string;
  /** Nothing outside this folder is bundled. */
  root: string;
  /** The live document; without it the file is read. */
  notebook?: unknown;
  split: Split;
  /** In place of the reader that the file's format has. */
  study?(request: IOutlineRequest, analysers: Analysers): Promise<IStudy>;
  /** Laid over the notebook's own, and under each step's. */
  compute?: Partial<Compute>;
  /** For a Python script. */
  arguments?: string[];
  train?: TrainRequest;
  /** Burst targets by the names of steps, laid over their own. */
  bursts?: Record<string, string>;
}

export interface IDraftRequest extends IOutlineRequest {
  parameters: Record<string, string>;
  /** Whether the steps will run away from this machine's files. */
  remote: boolean;
  include?: string[];
  /** Whose shared profiles count. Absent on the local target. */
  team?: Team;
  /** The burst target of each step that names none of its own. */
  burst?: string;
  /** Where burst targets' Secrets are, for a local run. An empty field means kubectl's choice. */
  secretsIn?: ClusterChoice | null;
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
  /** Stores the plan's `start`. */
  storeStart?(store: IStore): Promise<BlobRef>;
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
