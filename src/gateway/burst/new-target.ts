import type { V1Secret } from '@kubernetes/client-node';
import type { NewTarget } from '../../contract/burst';
import { SlipwayError } from '../../contract/errors';
import { isTarget, type TargetValues } from '../../core/burst/definition';
import { isObjectName } from '../../core/kubernetes/names';
import { readText } from '../io/files';
import { findContext } from '../kubernetes/contexts';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { Catalogue, secretOf, valuesOf } from './catalogue';

/** With the address that they are for: a credential that is kept is never sent to a new one. */
const CREDENTIALS = [
  { keys: ['remote-token'], addresses: ['remote-host'] },
  { keys: ['minio-accesskey', 'minio-secretkey'], addresses: ['minio-url'] }
];

/** The Secret of this name, if it is a target. Any other is not ours to change. */
export async function existingTarget(home: ClusterTarget, name: string): Promise<V1Secret | null> {
  if (!isObjectName(secretOf(name))) {
    throw new SlipwayError(
      'invalid',
      `"${name}" cannot name a target; use lower-case letters, digits and hyphens.`
    );
  }
  const secret = await home.client.get<V1Secret>('secrets', secretOf(name));
  if (secret && !isTarget(secret.data ?? {})) {
    throw new SlipwayError(
      'conflict',
      `The Secret "${secretOf(name)}" is not a burst target, and is left alone; choose another name.`
    );
  }
  return secret;
}

/** All that a target's Secret is to hold. No credential need pass through the browser for it. */
export async function gatherValues(
  home: ClusterTarget,
  { values, fromContext, usesHomeStore }: NewTarget,
  existing: V1Secret | null
): Promise<TargetValues> {
  const layers = [
    existing ? valuesOf(existing) : {},
    fromContext ? await valuesOfContext(home, fromContext, Boolean(values['remote-token'])) : {},
    usesHomeStore ? await valuesOfStore(home) : {},
    values
  ];
  return layers.reduce(layOver, {});
}

function layOver(under: TargetValues, layer: TargetValues): TargetValues {
  const over = Object.fromEntries(Object.entries(layer).filter(([, value]) => value?.trim()));
  const moves = (key: string) => key in over && over[key]!.trim() !== under[key]?.trim();
  const outdated = CREDENTIALS.flatMap(({ keys, addresses }) =>
    addresses.some(moves) ? keys : []
  );
  const kept = Object.entries(under).filter(([key]) => !outdated.includes(key));
  return { ...Object.fromEntries(kept), ...over };
}

async function valuesOfContext(
  { host }: ClusterTarget,
  name: string,
  hasToken: boolean
): Promise<TargetValues> {
  const { server, namespace, cluster, user } = findContext(host.env, name);
  const read = (file: unknown) => (file ? readText(String(file)) : '');
  const token = String(user.token ?? '') || (await read(user.tokenFile));
  if (!token && !hasToken) {
    throw new SlipwayError(
      'invalid',
      `The context "${name}" signs in without a token that could be kept; burst to that context itself, or ask its admin for a service account's token.`
    );
  }
  const inline = Buffer.from(String(cluster['certificate-authority-data'] ?? ''), 'base64');
  return {
    'remote-host': server,
    'remote-namespace': namespace,
    'remote-token': token,
    'remote-ca': inline.toString() || (await read(cluster['certificate-authority'])),
    'remote-insecure': cluster['insecure-skip-tls-verify'] ? 'true' : ''
  };
}

async function valuesOfStore(home: ClusterTarget): Promise<TargetValues> {
  const store = await new Catalogue(home.host, home).homeStore();
  if (!store || store.sessionToken) {
    throw new SlipwayError(
      'invalid',
      "Home's store is not an S3 server that this machine reaches with lasting keys; give the address and keys of one that both clusters reach."
    );
  }
  const [bucket, ...folders] = store.uri.slice('s3://'.length).split('/');
  return {
    'minio-url': store.endpoint,
    'minio-remote-url': store.remoteEndpoint === store.endpoint ? '' : store.remoteEndpoint,
    'minio-accesskey': store.accessKey,
    'minio-secretkey': store.secretKey,
    'minio-bucket': bucket,
    'minio-job-folder': [...folders, 'jobs'].join('/'),
    'minio-region': store.region,
    'minio-ca': store.ca
  };
}
