import type { V1ResourceQuota } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import { counted } from '../../core/format';
import type { IDemand } from '../../core/room/demand';
import { experimentDemand } from '../../core/tuning/demand';
import type { ISearch } from '../../core/tuning/search';
import { type KubernetesClient, tolerating } from '../kubernetes/client';
import { findRoom } from '../targets/cluster/room';

const ADDED = "That includes Katib's collector and its algorithm's pod.";

/** The search with no more trials at a time than fit. More could each get some pods, and none all. */
export async function fitSearch(
  client: KubernetesClient,
  search: ISearch,
  trial: IDemand
): Promise<ISearch> {
  const roomFor = (trials: number) =>
    findRoom(client, experimentDemand(trial, trials, search.earlyStopping !== null));
  const { verdict, largest } = await roomFor(search.parallel);
  if (verdict === 'fits') {
    return search;
  }
  const noting = (parallel: number, note: string) => ({
    ...search,
    parallel,
    notes: [...search.notes, note]
  });
  if (largest) {
    const room = `There is room for ${counted(largest.nodes, 'trial')} at a time, not ${search.parallel}`;
    return noting(largest.nodes, `${room}, so the experiment keeps to that.`);
  }
  const one = await roomFor(1);
  if (one.verdict === 'never') {
    throw new SlipwayError('invalid', `Not even one trial fits. ${one.message} ${ADDED}`);
  }
  return one.message
    ? noting(1, `Trials will wait for room, and run one at a time. ${one.message} ${ADDED}`)
    : { ...search, parallel: 1 };
}

/** Finished jobs that stay would use up such a quota, and the later trials never start. */
export async function countsFinishedJobs(client: KubernetesClient): Promise<boolean> {
  const quotas = await tolerating([403], client.list<V1ResourceQuota>('resourcequotas'));
  const keys = quotas?.flatMap(({ spec }) => Object.keys(spec?.hard ?? {})) ?? [];
  return keys.some(key => /^count\/(pods|\w*job)|^(count\/)?services$/.test(key));
}
