import type {
  KubernetesObject,
  V1Container,
  V1LabelSelector,
  V1PodTemplateSpec,
  V1Toleration,
  V1Volume
} from '@kubernetes/client-node';

export interface IPodDefault extends KubernetesObject {
  spec?: {
    desc?: string;
    selector?: V1LabelSelector;
    initContainers?: V1Container[];
    sidecars?: V1Container[];
    tolerations?: V1Toleration[];
    volumes?: V1Volume[];
  } & Pick<V1Container, 'env' | 'envFrom' | 'volumeMounts'>;
}

/** The labels that make Kubeflow apply it to a pod. */
export function labelsFor({ spec }: IPodDefault): Record<string, string> {
  const { matchLabels, matchExpressions = [] } = spec?.selector ?? {};
  const wanted = matchExpressions.filter(({ operator }) => ['In', 'Exists'].includes(operator));
  return {
    ...Object.fromEntries(wanted.map(({ key, values }) => [key, values?.[0] ?? 'true'])),
    ...matchLabels
  };
}

/** The pod with what they add to its cost and to where it may run. */
export function withPodDefaults(pod: V1PodTemplateSpec, applied: IPodDefault[]): V1PodTemplateSpec {
  const spec = applied.reduce(
    (sum, { spec: added }) => ({
      ...sum,
      initContainers: [...(sum.initContainers ?? []), ...(added?.initContainers ?? [])],
      containers: [...sum.containers, ...(added?.sidecars ?? [])],
      tolerations: [...(sum.tolerations ?? []), ...(added?.tolerations ?? [])]
    }),
    pod.spec!
  );
  return { ...pod, spec };
}
