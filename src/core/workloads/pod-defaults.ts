import type {
  KubernetesObject,
  V1Container,
  V1EnvVar,
  V1LabelSelector,
  V1PodTemplateSpec,
  V1Toleration,
  V1Volume,
  V1VolumeMount
} from '@kubernetes/client-node';
import type { PodTemplate } from '../kubernetes/pod';
import { isSamePath } from '../paths';
import { satisfies } from '../room/requirements';

export interface IPodDefault extends KubernetesObject {
  spec?: {
    desc?: string;
    selector?: V1LabelSelector;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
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

export function selects({ spec }: IPodDefault, labels: Record<string, string> = {}): boolean {
  const { matchLabels = {}, matchExpressions = [] } = spec?.selector ?? {};
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(expression => satisfies(labels[expression.key], expression))
  );
}

/**
 * Take out what they will put in. Kubeflow refuses a pod that repeats a mount, variable or
 * toleration of theirs, unless each word is equal. Pipelines renames volumes, and Kubernetes fills
 * in defaults, so even a copy is not.
 */
export function leaveToPodDefaults({ spec }: PodTemplate, applied: IPodDefault[]): void {
  const [container] = spec.containers;
  const specs = applied.flatMap(one => one.spec ?? []);
  const isGiven = ({ name, mountPath }: V1VolumeMount) => {
    const own = contentOf(name, spec.volumes);
    return specs.some(({ volumeMounts = [], volumes }) =>
      volumeMounts.some(
        theirs =>
          isSamePath(theirs.mountPath, mountPath) &&
          (!own || own === contentOf(theirs.name, volumes))
      )
    );
  };
  const mounts = container.volumeMounts!.filter(mount => !isGiven(mount));
  container.volumeMounts = mounts;
  spec.volumes = spec.volumes!.filter(({ name }) => mounts.some(mount => mount.name === name));
  const referred = specs.flatMap(({ env = [] }) => env.flatMap(one => referenceOf(one) ?? []));
  container.env = container.env!.filter(own => !referred.some(one => one === referenceOf(own)));
  const tolerated = specs.flatMap(({ tolerations = [] }) => tolerations.map(({ key }) => key));
  spec.tolerations &&= spec.tolerations.filter(({ key }) => !tolerated.includes(key));
}

function referenceOf({ name, valueFrom }: V1EnvVar): string | undefined {
  const { secretKeyRef: from } = valueFrom ?? {};
  return from && `${name}=${from.name}/${from.key}`;
}

/** Its claim or Secret. The user may have chosen one of those, so no other can stand in for it. */
function contentOf(name: string, volumes: V1Volume[] = []): string | undefined {
  const { persistentVolumeClaim: claim, secret } = volumes.find(one => one.name === name) ?? {};
  return claim ? `claim ${claim.claimName}` : secret && `Secret ${secret.secretName}`;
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
