import type { TranslationBundle } from '@jupyterlab/translation';
import type { Owner, QuotaRow } from '../../contract/resources';
import { DEFAULT_GPU_RESOURCE } from '../../core/kubernetes/step-pod';
import { isBytes, storageClassOf } from '../../core/resources/gauges';
import { isGpu } from '../../core/room/amounts';
import { resourceOf } from '../../core/room/charges';
import { formatMemory, formatMemoryShare, formatNumber } from '../../core/usage/format';

/** Kubernetes counts CPU in thousandths. */
const DIGITS = 3;

export function resourceLabel(trans: TranslationBundle, key: string): string {
  const storageClass = storageClassOf(key);
  const resource = resourceOf(storageClass ? key.slice(key.indexOf('/') + 1) : key);
  const names = new Map([
    [DEFAULT_GPU_RESOURCE, trans.__('GPUs')],
    ['cpu', trans.__('CPU')],
    ['memory', trans.__('Memory')],
    ['storage', trans.__('Storage')],
    ['ephemeral-storage', trans.__('Scratch disk')],
    ['pods', key === 'pods' ? trans.__('Pods') : trans.__('Pods, ended ones too')],
    ['persistentvolumeclaims', trans.__('Volume claims')],
    ['services', trans.__('Services')],
    ['services.loadbalancers', trans.__('Load balancers')],
    ['services.nodeports', trans.__('Node ports')],
    ['secrets', trans.__('Secrets')],
    ['configmaps', trans.__('ConfigMaps')],
    ['jobs.batch', trans.__('Jobs')],
    ['pytorchjobs.kubeflow.org', trans.__('PyTorchJobs')],
    ['tfjobs.kubeflow.org', trans.__('TFJobs')],
    ['trainjobs.trainer.kubeflow.org', trans.__('TrainJobs')],
    ['notebooks.kubeflow.org', trans.__('Notebook servers')]
  ]);
  const name =
    names.get(resource) ??
    (isGpu(key) ? trans.__('GPUs (%1)', resource.replace('nvidia.com/', '')) : resource);
  if (storageClass) {
    return trans.__('%1 (%2)', name, storageClass);
  }
  return key.startsWith('limits.') ? trans.__('%1, limits', name) : name;
}

export function amountLabel(resource: string, amount: number): string {
  return isBytes(resource) ? formatMemory(amount) : formatNumber(amount, DIGITS);
}

/** Such as "3 / 4 GiB". */
export function usedLabel(
  trans: TranslationBundle,
  { resource, used, hard, inert }: QuotaRow
): string {
  if (inert) {
    return trans.__('Not enforced');
  }
  if (hard === null) {
    return used === null ? trans.__('Unknown') : amountLabel(resource, used);
  }
  if (used === null) {
    return trans.__('Unknown / %1', amountLabel(resource, hard));
  }
  return isBytes(resource)
    ? formatMemoryShare(used, hard)
    : `${amountLabel(resource, used)} / ${amountLabel(resource, hard)}`;
}

export function ownerKindLabel(trans: TranslationBundle, { kind, title }: Owner): string {
  const own: Partial<Record<Owner['kind'], string>> = {
    run: trans.__('Run'),
    notebook: trans.__('Notebook server'),
    'pipeline-run': trans.__('Pipeline run')
  };
  return own[kind] ?? (title === 'Tensorboard' ? 'TensorBoard' : title);
}
