import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { KubernetesObject, V1Pod } from '@kubernetes/client-node';
import type * as z from 'zod';
import * as records from '../../../src/contract/records';
import { blobsIn } from '../../../src/core/burst/cargo';
import { keys } from '../../../src/core/store/layout';
import { openBlob } from '../../../src/gateway/stores/blobs';
import { type IStore, readRecord } from '../../../src/gateway/stores/store';
import { processesOf } from '../processes';
import type { Ground } from './ground';

const SCHEMAS: Record<string, z.ZodType> = {
  run: records.RunRecord,
  order: records.OrderRecord,
  launch: records.LaunchRecord,
  start: records.StartRecord,
  result: records.ResultRecord,
  end: records.EndRecord,
  verdict: records.VerdictRecord
};

/** Throws unless each of the run's records fits its schema, and each blob that it names is whole. */
export async function requireSoundRecords(store: IStore, run: string): Promise<void> {
  for (const key of await store.list(keys.runFolder(run))) {
    const isConductor = key.startsWith(keys.conductors(run));
    const schema = isConductor ? records.ConductorRecord : SCHEMAS[path.basename(key, '.json')];
    for (const blob of blobsIn(await readRecord(store, key, schema))) {
      await buffer(await openBlob(store, blob));
    }
  }
}

/** All but what runs share: the runner, and the porter, which ends when it has been idle. */
async function objectsIn(ground: Ground): Promise<KubernetesObject[]> {
  const kinds = 'jobs,pods,services,secrets,configmaps';
  const { items } = JSON.parse(await ground.kubectl('get', kinds, '--output=json'));
  const isShared = ({ metadata }: KubernetesObject) =>
    /^(kube-root-ca|slipway-(runner|porter)-)/.test(metadata!.name!);
  return items.filter((object: KubernetesObject) => !isShared(object));
}

const nameOf = ({ kind, metadata }: KubernetesObject) => `${kind} ${metadata!.name}`;

/** Of runs that have ended: what is still at work, or would stay when their Jobs expire. */
export async function orphans(ground: Ground, runs: string[]): Promise<string[]> {
  const isOrphan = (object: KubernetesObject) =>
    object.kind === 'Job'
      ? !runs.includes(object.metadata!.labels!['slipway/run'])
      : !object.metadata!.ownerReferences ||
        ['Pending', 'Running'].includes((object as V1Pod).status?.phase ?? '');
  return [
    ...(await objectsIn(ground)).filter(isOrphan).map(nameOf),
    ...runs.flatMap(run => processesOf(run, ['conduct', 'step']).map(pid => `${pid} of ${run}`))
  ];
}

/** Once every run is deleted, only blobs and caches may remain. */
export async function remains(ground: Ground): Promise<string[]> {
  const stored = await Promise.all(Object.values(ground.stores).map(store => store.list(keys.all)));
  const scratch = path.join(ground.project.home, 'scratch');
  return [
    ...(await objectsIn(ground)).map(nameOf),
    ...stored.flat().filter(key => !/^v1\/(blobs|touched|cache|receipts|deleted)\//.test(key)),
    ...(existsSync(scratch) ? readdirSync(scratch) : [])
  ];
}
