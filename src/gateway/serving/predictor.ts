import type { V1ResourceRequirements } from '@kubernetes/client-node';
import type { Compute } from '../../contract/notebook';
import { isGpu } from '../../core/room/amounts';
import { computeOf } from '../../core/serving/describe';
import { placementOf, servingResources } from '../../core/serving/manifest';
import {
  artifactOf,
  type IPredictor,
  type IService,
  POD_LABELS,
  serverOf
} from '../../core/serving/service';
import { sha256 } from '../io/files';

/** Labels its pods, so that those of an update can be told from those before it. */
export function withRevision(predictor: IPredictor): IPredictor {
  const settings = { ...predictor, labels: null, minReplicas: null, maxReplicas: null };
  const revision = sha256(JSON.stringify(settings)).slice(0, 12);
  return { ...predictor, labels: { ...predictor.labels, [POD_LABELS.revision]: revision } };
}

/** Only a profile replaces a placement. Without one, GPUs add their toleration. */
export function placementAfter(
  before: IPredictor | undefined,
  compute: Compute,
  node: string | null = null
): IPredictor {
  const placement = placementOf(compute, node);
  if (!before || compute.profile) {
    return placement;
  }
  const { tolerations = [] } = before;
  const added = placement.tolerations?.filter(
    ({ key }) => !tolerations.some(one => one.key === key)
  );
  return added ? { tolerations: [...tolerations, ...added] } : {};
}

export function withCompute(service: IService, compute: Compute): IPredictor {
  const { predictor } = service.spec;
  const { field, server } = serverOf(service);
  const change = { image: compute.image || undefined, resources: resized(service, compute) };
  const { containers = [] } = predictor;
  const changed: IPredictor = {
    ...predictor,
    [field]:
      field === 'containers'
        ? [{ ...server, ...change }, ...containers.slice(1)]
        : { ...(predictor as Record<string, object>)[field], ...change },
    ...placementAfter(predictor, compute)
  };
  return artifactOf(service) ? withRevision(changed) : changed;
}

/** A size that is the same keeps its limit, and what the form does not show stays. */
function resized(service: IService, compute: Compute): V1ResourceRequirements {
  const { requests = {}, limits = {} } = serverOf(service).server.resources ?? {};
  const [was, wanted] = [computeOf(service), servingResources(compute)];
  const only = (amounts: Record<string, string>, stays: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(amounts).filter(([name]) => stays(name)));
  const isOther = (name: string) => !isGpu(name);
  const isSame = (name: string) =>
    (name === 'cpu' || name === 'memory') && !compute.profile && compute[name] === was[name];
  return {
    requests: { ...only(requests, isOther), ...wanted.requests },
    limits: { ...only(limits, isOther), ...wanted.limits, ...only(limits, isSame) }
  };
}
