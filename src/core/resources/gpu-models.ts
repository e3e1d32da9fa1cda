import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { GpuModel } from '../../contract/resources';
import { entriesOf, isGpu, toAmounts, toNumber } from '../room/amounts';
import { nodeRooms } from '../room/node-rooms';

/** By the vendor's own discovery, and then by those of the clouds. */
const MODEL_LABELS = [
  'amd.com/gpu.product-name',
  'cloud.google.com/gke-accelerator',
  'k8s.amazonaws.com/accelerator',
  'karpenter.k8s.aws/instance-gpu-name'
];

export function hasGpus({ status }: V1Node): boolean {
  return entriesOf(toAmounts(status?.allocatable)).some(([key, amount]) => isGpu(key) && amount);
}

export function asksForGpus({ spec }: V1Pod): boolean {
  return [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].some(({ resources }) =>
    Object.keys({ ...resources?.requests, ...resources?.limits }).some(isGpu)
  );
}

/** `pods` are those of all namespaces; without them, what is free is unknown. */
export function gpuModels(nodes: V1Node[], pods: V1Pod[] | null): GpuModel[] {
  const models = new Map<string, GpuModel>();
  for (const { node, size, free } of nodeRooms(nodes, pods ?? [])) {
    for (const [resource, amount] of entriesOf(size).filter(([key, all]) => isGpu(key) && all)) {
      const model = modelOf(node, resource);
      const none = pods && 0;
      const key = `${model} ${resource}`;
      const entry = models.get(key) ?? {
        model,
        resource,
        total: 0,
        free: none,
        freeOnOneNode: none,
        unavailable: 0
      };
      models.set(key, entry);
      if (!takesPods(node)) {
        entry.unavailable += toNumber(amount);
        continue;
      }
      entry.total += toNumber(amount);
      if (pods) {
        const here = toNumber(free[resource]!);
        entry.free = entry.free! + here;
        entry.freeOnOneNode = Math.max(entry.freeOnOneNode!, here);
      }
    }
  }
  return [...models.keys()].sort().map(key => models.get(key)!);
}

function modelOf({ metadata }: V1Node, resource: string): string {
  const labels = metadata?.labels ?? {};
  const named = [`${resource}.product`, 'nvidia.com/gpu.product', ...MODEL_LABELS];
  return named.map(label => labels[label]).find(Boolean) ?? resource;
}

function takesPods({ spec, status }: V1Node): boolean {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  return !spec?.unschedulable && ready?.status === 'True';
}
