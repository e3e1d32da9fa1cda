import type { V1Affinity, V1ResourceRequirements } from '@kubernetes/client-node';
import type { Compute } from '../../contract/notebook';
import { isFields } from '../fields';
import { byName, resourcesOf, tolerations } from '../kubernetes/step-pod';
import type { IScalable } from '../room/demand';
import { INITIALIZER, RUNTIME_CONTAINER } from './kind';
import { type IPredictor, type IService, serverOf } from './service';

/** What a stock KServe gives where nothing is asked. They are spelt out, so that checks see them. */
export const DEFAULT_SIZE = { cpu: '1', memory: '2Gi' };
const INITIALIZER_SIZE = {
  requests: { cpu: '100m', memory: '100Mi' },
  limits: { cpu: '1', memory: '1Gi' }
};

export function servingResources(compute: Compute): V1ResourceRequirements {
  const { cpu, memory } = DEFAULT_SIZE;
  const sized = { ...compute, cpu: compute.cpu || cpu, memory: compute.memory || memory };
  const { requests, limits } = resourcesOf(sized);
  // KServe would fill a missing limit with its default, which may be below the request.
  return { requests, limits: { cpu: sized.cpu, memory: sized.memory, ...limits } };
}

/** Where its pods may go. `node` has the claim that the model lies on. */
export function placementOf(compute: Compute, node: string | null = null): IPredictor {
  const tolerated = tolerations(compute);
  const affinity = node ? preferring(node, compute.affinity) : compute.affinity;
  return {
    tolerations: tolerated.length ? tolerated : undefined,
    nodeSelector: compute.nodeSelector?.length ? byName(compute.nodeSelector) : undefined,
    affinity
  };
}

/** Only a preference: a served model outlives nodes. */
function preferring(node: string, affinity: V1Affinity = {}): V1Affinity {
  const matchFields = [{ key: 'metadata.name', operator: 'In', values: [node] }];
  const others = affinity.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  const preferred = [...others, { weight: 100, preference: { matchFields } }];
  return {
    ...affinity,
    nodeAffinity: {
      ...affinity.nodeAffinity,
      preferredDuringSchedulingIgnoredDuringExecution: preferred
    }
  };
}

/** So many of its pods, as KServe will make them. */
export function demandOf(service: IService, count: number): IScalable {
  const { tolerations, nodeSelector, affinity } = service.spec.predictor;
  const { resources, storageUri } = serverOf(service).server;
  const isFetched = storageUri && !storageUri.startsWith('pvc://');
  const spec = {
    containers: [{ name: RUNTIME_CONTAINER, resources }],
    initContainers: isFetched ? [{ name: INITIALIZER, resources: INITIALIZER_SIZE }] : [],
    ...{ tolerations, nodeSelector, affinity }
  };
  return {
    size: { nodes: count, gpus: 0 },
    fewestNodes: count,
    at: () => ({ pods: [{ template: { metadata: {}, spec }, count }], objects: {} })
  };
}

/** The merge patch that turns `before` into `after`. */
export function patchBetween(before: unknown, after: unknown): unknown {
  if (!isFields(before) || !isFields(after)) {
    return after ?? null;
  }
  const changed = Object.keys({ ...before, ...after }).filter(
    key => JSON.stringify(before[key]) !== JSON.stringify(after[key])
  );
  return Object.fromEntries(changed.map(key => [key, patchBetween(before[key], after[key])]));
}
