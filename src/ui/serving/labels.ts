import type { TranslationBundle } from '@jupyterlab/translation';
import type { ServedModel } from '../../contract/serving';
import type { ReadList } from '../managed/hooks';

export const readModels: ReadList<ServedModel> = client => client.call('models', {});

export function replicasLabel(trans: TranslationBundle, { readyReplicas }: ServedModel): string {
  return trans._n('%1 replica', '%1 replicas', readyReplicas);
}
