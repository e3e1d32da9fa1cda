import type { Notebook } from '../../contract/notebook';
import { FORMAT_VERSION, type Plan, type Step } from '../../contract/plan';
import type { TargetName } from '../../contract/runs';
import { storeBundle } from '../bundle/upload';
import { bundledFile, type IHost } from '../host/host';
import { sha256OfFile } from '../io/files';
import type { IDraft } from '../planning/draft';
import { putFile, putJson } from '../stores/blobs';
import type { IStore } from '../stores/store';
import type { ITarget } from '../targets/target';
import { gitStateOf } from './git';
import { withKeys } from './step-keys';

/** A plan that is settled, and may not be in the store yet. */
export interface IPlanned extends Pick<Plan, 'kernel' | 'steps' | 'sharing' | 'parameters'> {
  source: string;
  /** The values that replace defaults, as JSON text. */
  values: Record<string, string>;
  readNotebook(): Promise<Notebook>;
  /** Called only once nothing has refused the run. Without `home`, no cluster is asked. */
  storePlan(store: IStore, notes: string[], home: ITarget | null): Promise<Plan>;
}

/** `completed` are the draft's steps with all that was left to the target filled in. */
export async function planDraft(
  host: IHost,
  target: TargetName,
  draft: IDraft,
  completed: Step[]
): Promise<IPlanned> {
  const { kernel, parameters, sharing, values } = draft;
  const runner = await sha256OfFile(bundledFile(host, 'runner.pyz'));
  const steps = withKeys(draft, completed, `${runner} ${target}`);
  return {
    source: draft.file,
    kernel,
    steps,
    sharing,
    parameters,
    values,
    readNotebook: async () => draft.notebook,
    async storePlan(store, notes, home) {
      const [notebook, bundle, git, ipython] = await Promise.all([
        putJson(store, draft.notebook),
        storeBundle(host, store, draft.collected),
        gitStateOf(draft.file, host.env),
        target === 'local' && !steps.some(step => step.burst)
          ? null
          : putFile(store, bundledFile(host, 'ipython.zip'))
      ]);
      const warnings = [...draft.warnings.map(warning => warning.message), ...notes];
      const line = { store, target: home, note: (message: string) => void warnings.push(message) };
      let supplied = steps;
      for (const { supply } of Object.values(draft.provisions)) {
        supplied = (await supply?.(supplied, line)) ?? supplied;
      }
      return {
        version: FORMAT_VERSION,
        kernel,
        notebook,
        bundle,
        ipython,
        parameters,
        steps: supplied,
        sharing,
        start: await draft.storeStart?.(store),
        git,
        warnings
      };
    }
  };
}
