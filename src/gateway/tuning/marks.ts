/** An experiment's mark in the store keeps its code from being cleaned away, and stands for its secrets. */

import { keys } from '../../core/store/layout';
import type { Experiment } from '../../core/tuning/katib';
import { factsOf } from '../../core/tuning/readings';
import { sha256 } from '../io/files';
import { holders, releaseSecrets } from '../secrets/holding';
import { DAY_MS, writeMark } from '../stores/store';
import type { ClusterTarget } from '../targets/cluster/cluster';

/** Namespaces and clusters may share a store, so an id begins with its own. */
async function prefixOf({ namespace, client }: ClusterTarget): Promise<string> {
  return `${(await namespace.uid()) ?? client.namespace}.`;
}

export async function markId(target: ClusterTarget, name: string, requestId: string) {
  return `${await prefixOf(target)}${name}.${sha256(requestId).slice(0, 8)}`;
}

export async function mark(target: ClusterTarget, id: string): Promise<void> {
  await writeMark(await target.store(), keys.tuningIndex + id);
}

export async function unmark(target: ClusterTarget, id: string): Promise<void> {
  await releaseSecrets(target, holders.tuning(id));
  await target.wake();
  await (await target.store()).remove(keys.tuningIndex + id);
}

/** Of experiments that were deleted by other means. A young mark's may be about to be created. */
export async function unmarkDeleted(target: ClusterTarget): Promise<void> {
  const prefix = keys.tuningIndex + (await prefixOf(target));
  const old = (await (await target.store()).entries(keys.tuningIndex))
    .filter(({ key, ageMs }) => key.startsWith(prefix) && ageMs >= DAY_MS)
    .map(({ key }) => key.slice(keys.tuningIndex.length));
  const present = old.length ? await target.client.list<Experiment>('experiments') : [];
  for (const id of old.filter(one => !present.some(object => factsOf(object)?.id === one))) {
    await unmark(target, id);
  }
}
