import type { ClusterTarget } from '../targets/cluster/cluster';
import type { ITarget } from '../targets/target';
import { Catalogue, storeIfAny } from './catalogue';

/**
 * Where a run whose steps all burst may have its records, with the one for a new run first: the
 * namespace that holds the target's Secret if that has a store, and this machine.
 */
export async function homesOf(
  target: string,
  local: ITarget,
  cluster: ClusterTarget | null
): Promise<{ name: string; homes: ITarget[] }> {
  const { name, definition } = await new Catalogue(local.host, cluster).open(target);
  const hasStore = definition.secret && (await storeIfAny(cluster!));
  return { name, homes: hasStore ? [cluster!, local] : [local] };
}
