import type { TranslationBundle } from '@jupyterlab/translation';
import type { JobSummary } from '../../contract/jobs';

export function sizeLabel(trans: TranslationBundle, { pods, gpus }: JobSummary): string {
  return [trans._n('%1 pod', '%1 pods', pods), gpus > 0 && trans._n('%1 GPU', '%1 GPUs', gpus)]
    .filter(Boolean)
    .join(', ');
}
