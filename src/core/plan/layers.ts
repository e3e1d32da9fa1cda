import type { Compute } from '../../contract/notebook';
import { exceeds } from '../kubernetes/quantity';
import { withoutEndSlash } from '../paths';

/** What `over` sets replaces what `under` does; their lists are joined. A profile sets all sizes. */
export function layCompute(under: Compute, over: Compute): Compute {
  const moves = over.burst && over.burst !== under.burst;
  const placed = moves ? withoutPlace(under) : under;
  const base = over.profile ? withoutSizes(placed) : placed;
  const joined = <T>(below: T[], above: T[], key: (item: T) => string) => {
    const replaced = new Set(above.map(key));
    return [...below.filter(item => !replaced.has(key(item))), ...above];
  };
  const laid: Compute = {
    ...base,
    ...Object.fromEntries(Object.entries(over).filter(([, value]) => value || value === 0)),
    env: joined(base.env, over.env, ({ name }) => name),
    secrets: joined(base.secrets, over.secrets, ({ name, path, key, variable }) =>
      key ? `$${variable || key}` : withoutEndSlash(path) || name
    ),
    volumes: joined(base.volumes, over.volumes, ({ path }) => withoutEndSlash(path))
  };
  for (const field of ['labels', 'annotations', 'limits', 'nodeSelector'] as const) {
    if (base[field]) {
      laid[field] = joined(base[field], over[field] ?? [], ({ name }) => name);
    }
  }
  for (const field of ['podDefaults', 'pullSecrets'] as const) {
    if (base[field]) {
      laid[field] = joined(base[field], over[field] ?? [], name => name);
    }
  }
  if (base.affinity) {
    laid.affinity = { ...base.affinity, ...over.affinity };
  }
  if (base.tolerations && over.tolerations) {
    laid.tolerations = joined(base.tolerations, over.tolerations, item => JSON.stringify(item));
  }
  // A request and its limit are chosen together, or one layer's could exceed the other's.
  for (const resource of ['cpu', 'memory'] as const) {
    const limit = over.limits?.find(({ name }) => name === resource);
    if (limit && exceeds(base[resource], limit.value)) {
      laid[resource] = over[resource];
    } else if (!limit && over[resource] && laid.limits) {
      laid.limits = laid.limits.filter(({ name }) => name !== resource);
    }
  }
  return laid;
}

function withoutSizes(compute: Compute): Compute {
  const cleared = { ...compute, cpu: '', memory: '', gpus: '', gpuResource: '' };
  delete cleared.price;
  if (cleared.limits) {
    cleared.limits = cleared.limits.filter(({ name }) => name !== 'cpu' && name !== 'memory');
  }
  return cleared;
}

/** Without all that names something of one cluster's: another has not got it, or cannot run it. */
export function withoutPlace(compute: Compute): Compute {
  const dropped = [
    'queue',
    'priority',
    'podDefaults',
    'pullSecrets',
    'nodeSelector',
    'affinity',
    'modelCache',
    'serverVolumes'
  ];
  const kept = Object.entries(compute).filter(([field]) => !dropped.includes(field));
  return { ...(Object.fromEntries(kept) as Compute), image: '', secrets: [], volumes: [] };
}
