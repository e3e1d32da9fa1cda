import type { V1PodTemplateSpec } from '@kubernetes/client-node';
import type { IManagedKind } from '../managed/kind';
import { slimMetadata, STOPPED } from '../resources/slim';
import { escapePattern } from '../text/pattern';
import type { IWorkload } from '../workloads/workload';

export type NotebookObject = IWorkload<
  { template?: V1PodTemplateSpec },
  { readyReplicas?: number }
>;

export const NAME_LABEL = 'notebook-name';
/** The controller's own. Any other pod with one of these would get the server's traffic. */
export const CONTROLLER_LABELS = [NAME_LABEL, 'statefulset'];
export const ANNOTATIONS = {
  type: 'notebooks.kubeflow.org/server-type',
  creator: 'notebooks.kubeflow.org/creator',
  rewrite: 'notebooks.kubeflow.org/http-rewrite-uri',
  headers: 'notebooks.kubeflow.org/http-headers-request-set',
  lastActivity: 'notebooks.kubeflow.org/last-activity',
  /** Ours. The controller keeps a key with `notebook` in it off the pod, which so is not restarted. */
  started: 'slipway/notebook-started'
};

/** Presence is all that counts to the controller, even of "false". */
export function isStopped({ metadata }: NotebookObject): boolean {
  return STOPPED in (metadata?.annotations ?? {});
}

export const SERVER: IManagedKind = {
  id: 'notebook',
  title: 'Notebook',
  noun: 'notebook server',
  controller: 'the notebook controller',
  podLabel: NAME_LABEL,
  hasPod: (name, pod) => pod.metadata?.labels?.[NAME_LABEL] === name,
  between(name) {
    const own = escapePattern(name);
    return new RegExp(`^(StatefulSet/${own}|Pod/${own}-0)$`);
  },
  slim({ metadata, spec, status }: NotebookObject) {
    const { containers = [], volumes } = spec?.template?.spec ?? {};
    const first = containers.slice(0, 1).map(({ name, image, resources, volumeMounts }) => ({
      name,
      image,
      resources,
      volumeMounts
    }));
    return {
      metadata: slimMetadata(metadata, Object.values(ANNOTATIONS)),
      spec: { template: { spec: { containers: first, volumes } } },
      status: { readyReplicas: status?.readyReplicas }
    };
  }
};
