import path from 'node:path';
import type { V1ConfigMap, V1Secret } from '@kubernetes/client-node';
import { parseDocument } from 'yaml';
import { SlipwayError } from '../../../contract/errors';
import type { Settings } from '../../../contract/settings';
import { STORE_CLAIM } from '../../../core/kubernetes/claim-store';
import type { IStoreAccess } from '../../../core/kubernetes/step-pod';
import { MOUNTS } from '../../../core/kubernetes/pod';
import { type ISecretKeys, kubeflowStore, LAUNCHER_CONFIG_MAP } from '../../../core/store/kubeflow';
import { keys } from '../../../core/store/layout';
import { isInside } from '../../io/files';
import { tolerating } from '../../kubernetes/client';
import { FolderStore } from '../../stores/folder';
import {
  type IS3Keys,
  type IS3Location,
  keysFromEnvironment,
  parseEndpoint,
  parseStoreAddress,
  s3Location
} from '../../stores/location';
import { s3Settings } from '../../stores/runner-settings';
import { S3Store } from '../../stores/s3';
import type { IStore } from '../../stores/store';
import { requireClaim } from './claims';
import type { Namespace } from './namespace';
import { Porter } from './porter';

const KEY_SPELLINGS = [
  ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'],
  ['accesskey', 'secretkey']
];

/** A store that both this gateway and the namespace's pods can reach. */
export interface IClusterStore {
  store: IStore;
  access: IStoreAccess;
  /** Settings that pods must get through a Secret, because none holds them yet. */
  secretSettings: Record<string, string>;
  porter?: Porter;
}

export async function findStore(
  namespace: Namespace,
  env: NodeJS.ProcessEnv,
  settings: Settings
): Promise<IClusterStore> {
  const named = env.SLIPWAY_STORE || settings.store;
  const address = named ? parseStoreAddress(named) : null;
  switch (address?.kind) {
    case 's3': {
      // A store from the environment takes its address and keys from there too.
      const own = env.SLIPWAY_STORE ? undefined : settings;
      const s3Keys = own?.s3Secret
        ? await keysFromSettings(namespace, own.s3Secret)
        : keysFromEnvironment(env);
      return onS3(s3Location(address.uri, s3Keys, env, own), settings);
    }
    case 'claim':
      await requireClaim(namespace.client, address.claim);
      return onClaim(namespace, address.claim);
    case 'folder':
      return onMountedFolder(namespace, address.path);
  }
  const { client } = namespace;
  if (await client.get('persistentvolumeclaims', STORE_CLAIM)) {
    return onClaim(namespace, STORE_CLAIM);
  }
  const found = await onKubeflow(namespace, settings);
  if (!found) {
    throw new SlipwayError(
      'no-store',
      `Namespace "${client.namespace}" has no store for runs; create a claim for one in the Slipway panel, or name an S3 store in the settings or SLIPWAY_STORE.`
    );
  }
  return found;
}

function onS3(location: IS3Location, settings: Settings): IClusterStore {
  const { plain, secret } = s3Settings(location);
  const known = location.secret;
  const fromSecret = known && {
    ACCESS_KEY: { name: known.name, key: known.accessKey },
    SECRET_KEY: { name: known.name, key: known.secretKey }
  };
  const endpoint = parseEndpoint(settings.s3PodEndpoint || location.endpoint);
  return {
    store: new S3Store(location),
    access: { settings: { ...plain, ENDPOINT: endpoint, ...fromSecret } },
    secretSettings: Object.fromEntries(
      Object.entries(secret).filter(([name]) => !(name in (fromSecret ?? {})))
    )
  };
}

export async function onKubeflow(
  namespace: Namespace,
  settings: Settings
): Promise<IClusterStore | null> {
  const { client } = namespace;
  const launcher = await tolerating(
    [403],
    client.get<V1ConfigMap>('configmaps', LAUNCHER_CONFIG_MAP)
  );
  const { defaultPipelineRoot, providers = '' } = launcher?.data ?? {};
  const found = kubeflowStore(
    client.namespace,
    defaultPipelineRoot,
    parseDocument(providers).toJS()
  );
  const secret =
    found && (await tolerating([403], client.get<V1Secret>('secrets', found.secret.name)));
  const s3Keys = found && secret && keysIn(secret, found.secret);
  if (!found || !s3Keys) {
    return null;
  }
  const candidates = found.endpoints.map(async endpoint => {
    const location = {
      ...s3Keys,
      uri: found.uri,
      region: found.region,
      endpoint: parseEndpoint(endpoint)
    };
    const candidate = onS3(location, settings);
    await candidate.store.list(keys.probe(''));
    return candidate;
  });
  return Promise.any(candidates).catch(({ errors }: AggregateError) => {
    throw (
      errors.find((error: SlipwayError) => error.code !== 'unreachable') ??
      new SlipwayError(
        'no-store',
        `Kubeflow's store (${found.endpoints.join(' or ')}) cannot be reached from here; create a claim for runs in the Slipway panel, or name an S3 store in the settings.`
      )
    );
  });
}

async function keysFromSettings({ client }: Namespace, name: string): Promise<IS3Keys> {
  const secret = await client.get<V1Secret>('secrets', name);
  const found = KEY_SPELLINGS.map(
    ([accessKey, secretKey]) => secret && keysIn(secret, { name, accessKey, secretKey })
  ).find(Boolean);
  if (!found) {
    throw new SlipwayError(
      'invalid',
      `Namespace "${client.namespace}" has no Secret "${name}" with the keys ${KEY_SPELLINGS[0].join(' and ')}; create it, or change Slipway's settings.`
    );
  }
  return found;
}

function keysIn({ data = {} }: V1Secret, secret: ISecretKeys): IS3Keys | null {
  const [accessKey, secretKey] = [secret.accessKey, secret.secretKey].map(key =>
    Buffer.from(data[key] ?? '', 'base64')
      .toString()
      .trim()
  );
  return accessKey && secretKey
    ? { accessKey, secretKey, secret, keysFrom: `the Secret "${secret.name}"` }
    : null;
}

/** The claims that the server's own pod mounts for writing. */
async function ownMounts(namespace: Namespace) {
  const own = await namespace.serverPod();
  return (own?.container.volumeMounts ?? []).flatMap(
    ({ name, mountPath, subPath = '', readOnly }) => {
      const claim = own?.pod.spec?.volumes?.find(
        volume => volume.name === name
      )?.persistentVolumeClaim;
      return claim && !readOnly && !claim.readOnly
        ? [{ claim: claim.claimName, mountPath, subPath }]
        : [];
    }
  );
}

async function onClaim(namespace: Namespace, claim: string): Promise<IClusterStore> {
  const mount = (await ownMounts(namespace)).find(own => own.claim === claim && !own.subPath);
  if (mount) {
    return claimStore(new FolderStore(mount.mountPath), claim, '');
  }
  const porter = new Porter(namespace, claim);
  return { ...claimStore(porter.store, claim, ''), porter };
}

async function onMountedFolder(namespace: Namespace, folder: string): Promise<IClusterStore> {
  const [mount] = (await ownMounts(namespace))
    .filter(own => isInside(own.mountPath, folder))
    .sort((a, b) => b.mountPath.length - a.mountPath.length);
  if (!mount) {
    throw new SlipwayError(
      'invalid',
      `Pods cannot reach the store ${folder}, a folder on this machine; name it as s3://bucket/prefix or pvc://claim.`
    );
  }
  const inClaim = path.join(mount.subPath, path.relative(mount.mountPath, folder));
  return claimStore(new FolderStore(folder), mount.claim, inClaim);
}

function claimStore(store: IStore, claim: string, folder: string): IClusterStore {
  const settings = { STORE: path.join(MOUNTS.store, folder), SHARED: '1' };
  return { store, access: { claim, settings }, secretSettings: {} };
}
