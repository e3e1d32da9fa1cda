/** Cuts objects down to what the gauges and the list of jobs read, since thousands are held. */

import type {
  V1Container,
  V1ContainerStatus,
  V1Node,
  V1ObjectMeta,
  V1Pod,
  V1PodSpec,
  V1PodTemplateSpec
} from '@kubernetes/client-node';
import { isFields } from '../fields';
import { COMPLETION_INDEX } from '../workloads/indexed-job';
import type { IWorkload } from '../workloads/workload';

export const STOPPED = 'kubeflow-resource-stopped';
/** What Pipelines shows a run as, on its Workflow. */
export const RUN_NAME = 'pipelines.kubeflow.org/run_name';
export const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';
const ANNOTATIONS = [COMPLETION_INDEX, STOPPED, RUN_NAME, DEFAULT_CONTAINER];

/** `more` names further annotations to keep. */
export function slimMetadata(metadata: V1ObjectMeta = {}, more: string[] = []): V1ObjectMeta {
  const { name, uid, labels, creationTimestamp, deletionTimestamp, annotations = {} } = metadata;
  const kept = Object.entries(annotations).filter(
    ([key]) => ANNOTATIONS.includes(key) || more.includes(key)
  );
  return {
    name,
    uid,
    labels,
    creationTimestamp,
    deletionTimestamp,
    ownerReferences: metadata.ownerReferences,
    annotations: kept.length ? Object.fromEntries(kept) : undefined
  };
}

export function slimPod({ metadata, spec, status = {} }: V1Pod): V1Pod {
  const { phase, reason, message, startTime } = status;
  return {
    metadata: slimMetadata(metadata),
    spec: slimSpec(spec),
    status: {
      phase,
      reason,
      message,
      startTime,
      conditions: status.conditions?.filter(
        ({ type, status }) =>
          type === 'DisruptionTarget' || (type === 'PodScheduled' && status === 'False')
      ),
      containerStatuses: status.containerStatuses?.map(slimStatus),
      initContainerStatuses: status.initContainerStatuses?.map(slimStatus)
    }
  };
}

/** A job of any kind, a Deployment or a StatefulSet. */
export function slimWorkload({ metadata, spec = {}, status }: IWorkload): IWorkload {
  return { metadata: slimMetadata(metadata), spec: withSlimTemplates(spec), status };
}

export function slimNode({ metadata, spec, status }: V1Node): V1Node {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  return {
    metadata: { name: metadata?.name, labels: metadata?.labels },
    spec: { unschedulable: spec?.unschedulable },
    status: {
      allocatable: status?.allocatable,
      conditions: ready && [{ type: ready.type, status: ready.status }]
    }
  };
}

function withSlimTemplates(part: object): object {
  return Object.fromEntries(
    Object.entries(part).map(([key, value]: [string, unknown]) => {
      if (key === 'template') {
        return [key, { spec: slimSpec((value as V1PodTemplateSpec | null)?.spec) }];
      }
      return [key, isFields(value) ? withSlimTemplates(value) : value];
    })
  );
}

function slimSpec(spec: V1PodSpec = { containers: [] }): V1PodSpec {
  const { podAffinity, podAntiAffinity } = spec.affinity ?? {};
  const claims = spec.volumes?.filter(volume => volume.persistentVolumeClaim);
  return {
    // A custom resource's template may lack what a pod must have.
    containers: (spec.containers ?? []).map(slimContainer),
    initContainers: spec.initContainers?.map(slimContainer),
    resources: spec.resources,
    overhead: spec.overhead,
    nodeName: spec.nodeName,
    restartPolicy: spec.restartPolicy,
    priorityClassName: spec.priorityClassName,
    activeDeadlineSeconds: spec.activeDeadlineSeconds,
    affinity: (podAffinity ?? podAntiAffinity) && { podAffinity, podAntiAffinity },
    volumes: claims?.length ? claims : undefined
  };
}

function slimContainer({ name, image, resources, restartPolicy }: V1Container): V1Container {
  return { name, image, resources, restartPolicy };
}

function slimStatus(status: V1ContainerStatus): V1ContainerStatus {
  const { name, image, ready, state, lastState, restartCount } = status;
  return { name, image, imageID: '', ready, state, lastState, restartCount };
}
