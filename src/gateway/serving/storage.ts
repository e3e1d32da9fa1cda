import path from 'node:path';
import type { V1ConfigMap, V1Secret } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import { MOUNTS } from '../../core/kubernetes/pod';
import { S3Store } from '../stores/s3';
import { judgeClaims, nodeHolding, requireClaim } from '../targets/cluster/claims';
import type { ClusterTarget } from '../targets/cluster/cluster';

/** How KServe gets at a folder of the store. */
export interface IStorage {
  uri: string;
  /** For the InferenceService. */
  annotations: Record<string, string | undefined>;
  /** What the storage initializer needs beside it. */
  companions: (['secrets', V1Secret] | ['configmaps', V1ConfigMap])[];
  /** The only node that can mount it now. */
  node: string | null;
  notes: string[];
}

const SECRET_NAME = 'serving.kserve.io/storageSecretName';

export async function storageOf(
  target: ClusterTarget,
  folder: string,
  name: string,
  mostPods: number
): Promise<IStorage> {
  const [store, { claim, settings }] = await Promise.all([
    target.store(),
    target.lastingAccess({ create: false })
  ]);
  if (!(store instanceof S3Store)) {
    const claims = [await requireClaim(target.client, claim!)];
    const inClaim = path.posix.relative(MOUNTS.store, `${settings.STORE as string}/${folder}`);
    return {
      uri: `pvc://${claim}/${inClaim}`,
      annotations: { [SECRET_NAME]: undefined },
      companions: [],
      node: await nodeHolding(target.client, claims),
      notes: judgeClaims(claims, [], mostPods)
    };
  }
  const { accessKey, secretKey, sessionToken, region, ca, keysFrom } = store.location;
  if (sessionToken) {
    throw new SlipwayError(
      'invalid',
      `The store's keys (${keysFrom}) are temporary, and KServe takes no session token; use lasting keys, or a claim as the store.`
    );
  }
  const own = `slipway-model-${name}`;
  const [scheme, address] = (settings.ENDPOINT as string).split('://');
  const annotations = {
    'serving.kserve.io/s3-endpoint': address,
    'serving.kserve.io/s3-usehttps': scheme === 'https' ? '1' : '0',
    'serving.kserve.io/s3-region': region,
    ...(ca && { 'serving.kserve.io/s3-cabundle-configmap': own })
  };
  const stringData = { AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey };
  const companions: IStorage['companions'] = [
    ['secrets', { metadata: { name: own, annotations }, stringData }]
  ];
  if (ca) {
    companions.push(['configmaps', { metadata: { name: own }, data: { 'cabundle.crt': ca } }]);
  }
  const uri = `${store.uri}/${folder}`;
  return { uri, annotations: { [SECRET_NAME]: own }, companions, node: null, notes: [] };
}
