import pLimit from 'p-limit';
import type { Notebook } from '../../contract/notebook';
import { type Bundle, FORMAT_VERSION, type Plan, type Step } from '../../contract/plan';
import type { TargetName } from '../../contract/runs';
import { bundledFile, type IHost } from '../host/host';
import { sha256OfFile } from '../io/files';
import type { IDraft } from '../planning/draft';
import { putFile, putJson } from '../stores/blobs';
import type { IStore } from '../stores/store';
import { gitStateOf } from './git';
import { withKeys } from './step-keys';

const UPLOADS = 8;

/** A plan that is settled, and may not be in the store yet. */
export interface IPlanned extends Pick<Plan, 'kernel' | 'steps' | 'sharing' | 'parameters'> {
  source: string;
  /** The values that replace defaults, as JSON text. */
  values: Record<string, string>;
  readNotebook(): Promise<Notebook>;
  /** Called only once nothing has refused the run. */
  storePlan(store: IStore, notes: string[]): Promise<Plan>;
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
    async storePlan(store, notes) {
      const [notebook, bundle, git, ipython] = await Promise.all([
        putJson(store, draft.notebook),
        storeBundle(store, draft),
        gitStateOf(draft.file, host.env),
        target === 'local' && !steps.some(step => step.burst)
          ? null
          : putFile(store, bundledFile(host, 'ipython.zip'))
      ]);
      const warnings = [...draft.warnings.map(warning => warning.message), ...notes];
      return {
        version: FORMAT_VERSION,
        kernel,
        notebook,
        bundle,
        ipython,
        parameters,
        steps,
        sharing,
        start: await draft.storeStart?.(store),
        git,
        warnings
      };
    }
  };
}

async function storeBundle(store: IStore, { collected }: IDraft) {
  const { folder, emptyFolders, links } = collected;
  const files = await pLimit(UPLOADS).map(collected.files, async ({ name, path, executable }) => ({
    name,
    executable,
    ...(await putFile(store, path))
  }));
  return putJson(store, {
    version: FORMAT_VERSION,
    folder,
    files,
    emptyFolders,
    links
  } satisfies Bundle);
}
