import type { V1Container, V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { type Amounts, entriesOf, peak, sum, toAmounts } from './amounts';

export interface ISizes {
  requests: Amounts;
  limits: Amounts;
}

export interface ISizedContainer extends ISizes {
  name: string;
  /** A sidecar is an init container that keeps running. */
  kind: 'main' | 'init' | 'sidecar';
  /** Any but the pod's first, which runs the user's code: no profile sets its size. */
  isAdded: boolean;
}

/** A pod with the sizes that it has once it is admitted. */
export interface ISizedPod {
  spec: V1PodSpec;
  containers: ISizedContainer[];
  /** CPU and memory set on the pod itself, which replace its containers' sum. */
  own: ISizes | null;
}

export interface IPodGroup {
  pod: ISizedPod;
  count: number;
}

const NONE: ISizes = { requests: {}, limits: {} };

export function sizePod(spec: V1PodSpec, defaults = NONE): ISizedPod {
  const sized = (container: V1Container, kind: ISizedContainer['kind']): ISizedContainer => {
    const { requests, limits } = sizesOf(container.resources);
    return {
      name: container.name,
      kind,
      isAdded: container !== spec.containers[0],
      requests: { ...defaults.requests, ...limits, ...requests },
      limits: { ...defaults.limits, ...limits }
    };
  };
  const containers = [
    ...spec.containers.map(container => sized(container, 'main')),
    ...(spec.initContainers ?? []).map(container =>
      sized(container, container.restartPolicy === 'Always' ? 'sidecar' : 'init')
    )
  ];
  return { spec, containers, own: ownSizes(spec) };
}

/** What a LimitRange of type Pod looks at. */
export function podSizes({ containers, own }: ISizedPod): ISizes {
  return {
    requests: { ...together(containers, 'requests'), ...own?.requests },
    limits: { ...together(containers, 'limits'), ...own?.limits }
  };
}

/** What a quota is charged, and a node reserves. */
export function podCost(pod: ISizedPod): ISizes {
  const { requests, limits } = podSizes(pod);
  const overhead = toAmounts(pod.spec.overhead);
  const onLimits = Object.fromEntries(entriesOf(overhead).filter(([name]) => limits[name]));
  return { requests: sum(requests, overhead), limits: sum(limits, onLimits) };
}

function sizesOf(resources: V1ResourceRequirements | undefined): ISizes {
  return { requests: toAmounts(resources?.requests), limits: toAmounts(resources?.limits) };
}

function ownSizes(spec: V1PodSpec): ISizes | null {
  const { requests, limits } = sizesOf(spec.resources);
  if (Object.keys(limits).length === 0) {
    return Object.keys(requests).length ? { requests, limits } : null;
  }
  // Kubernetes fills in the pod's requests before any LimitRange is applied.
  const { cpu, memory } = podSizes(sizePod({ ...spec, resources: undefined })).requests;
  const asked = { ...(cpu !== undefined && { cpu }), ...(memory !== undefined && { memory }) };
  return { requests: { ...limits, ...asked, ...requests }, limits };
}

function together(containers: ISizedContainer[], side: keyof ISizes): Amounts {
  let sidecars: Amounts = {};
  const whileStarting: Amounts[] = [];
  for (const container of containers) {
    if (container.kind === 'sidecar') {
      sidecars = sum(sidecars, container[side]);
    } else if (container.kind === 'init') {
      whileStarting.push(sum(sidecars, container[side]));
    }
  }
  const main = containers.filter(({ kind }) => kind === 'main').map(container => container[side]);
  return peak(sum(sidecars, ...main), ...whileStarting);
}
