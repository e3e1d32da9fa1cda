import type { DataPreview } from '../../contract/data';
import type { Notebook } from '../../contract/notebook';
import type { Outline, Warning } from '../../contract/outline';
import type { BlobRef, Parameter, Preview, Sharing, Step } from '../../contract/plan';
import type { PackagesPreview } from '../../contract/packages';
import type { SecretsPreview } from '../../contract/secrets';
import { lacksImage } from '../../core/packages/proposal';
import { hourlyCost } from '../../core/training/members';
import type { ICollected } from '../bundle/collect';
import type { IStore } from '../stores/store';
import type { IProvision } from './provision';

const LARGEST_SHOWN = 200;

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
  /** One more step, for what runs or schedules the whole notebook. */
  deploy?: Step;
  sharing: Sharing | null;
  collected: ICollected;
  provisions: {
    data: Omit<IProvision<DataPreview>, 'steps'>;
    packages: Omit<IProvision<PackagesPreview>, 'steps'>;
    secrets: Omit<IProvision<SecretsPreview>, 'steps'>;
  };
  warnings: Warning[];
  /** Stores the plan's `start`. */
  storeStart?(store: IStore): Promise<BlobRef>;
}

export function stepsWithDeploy({ steps, deploy }: IDraft): Step[] {
  return deploy ? [...steps, deploy] : steps;
}

/** For those who deal with a missing image in their own way. */
export function warningsBesideImage({ warnings, provisions }: IDraft): string[] {
  const proposal = provisions.packages.shown?.proposal;
  return warnings
    .map(({ message }) => message)
    .filter(message => !proposal || message !== lacksImage(proposal));
}

export function toPreview(draft: IDraft): Preview {
  const { outline, steps, parameters, collected, provisions, warnings } = draft;
  const files = collected.files.list().map(({ name, size }) => ({ name, size }));
  return {
    ...outline,
    steps: outline.steps.map((step, at) => {
      const { training } = steps[at];
      return { ...step, training, hourlyCost: hourlyCost(step.compute, training) };
    }),
    parameters,
    files: {
      count: files.length,
      bytes: collected.files.bytes,
      largest: files.sort((a, b) => b.size - a.size).slice(0, LARGEST_SHOWN),
      held: collected.held
    },
    data: provisions.data.shown,
    packages: provisions.packages.shown,
    secrets: provisions.secrets.shown,
    warnings
  };
}
