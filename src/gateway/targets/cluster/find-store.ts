import http from 'node:http';
import path from 'node:path';
import type { V1ConfigMap, V1Secret } from '@kubernetes/client-node';
import { parseDocument } from 'yaml';
import { IN_CLUSTER } from '../../../contract/connection';
import { SlipwayError } from '../../../contract/errors';
import type { Settings } from '../../../contract/settings';
import { STORE_CLAIM } from '../../../core/kubernetes/claim-store';
import type { IStoreAccess } from '../../../core/kubernetes/step-pod';
import { MOUNTS } from '../../../core/kubernetes/pod';
import { servingClaim } from '../../../core/kubernetes/porter-job';
import { type ISecretKeys, kubeflowStore, LAUNCHER_CONFIG_MAP } from '../../../core/store/kubeflow';
import { keys } from '../../../core/store/layout';
import type { IHost } from '../../host/host';
import { decodeText } from '../../io/files';
import { isInside, portableRelative } from '../../io/paths';
import { faultReaching, isLoopback } from '../../io/reach';
import { tolerating } from '../../kubernetes/client';
import { connectingBy, FORWARDING } from '../../kubernetes/port-forward';
import { FolderStore } from '../../stores/folder';
import {
  type IS3Keys,
  type IS3Location,
  keysFromEnvironment,
  parseEndpoint,
  parseStoreAddress,
  s3Location
} from '../../stores/location';
import { PorterStore } from '../../stores/porter';
import { s3Settings } from '../../stores/runner-settings';
import { S3Store } from '../../stores/s3';
import type { IStore } from '../../stores/store';
import { requireClaim } from './claims';
import type { Namespace } from './namespace';
import { Porter } from './porter';
import { Tunnel } from './tunnel';

export const KEY_SPELLINGS = [
  ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'],
  ['accesskey', 'secretkey']
];

/** A store that both this gateway and the namespace's pods can reach. */
export interface IClusterStore {
  store: IStore;
  access: IStoreAccess;
  /** Settings that pods must get through a Secret, because none holds them yet. */
  secretSettings: Record<string, string>;
  /** For a claim that this machine does not mount. */
  porter?: Porter;
  /** For an S3 server that this machine may not reach. */
  tunnel?: Tunnel;
}

export async function findStore(
  host: IHost,
  namespace: Namespace,
  settings: Settings
): Promise<IClusterStore> {
  const { env } = host;
  const named = env.SLIPWAY_STORE || settings.store;
  const address = named ? parseStoreAddress(named) : null;
  switch (address?.kind) {
    case 's3': {
      // A store from the environment takes its address and keys from there too.
      const own = env.SLIPWAY_STORE ? undefined : settings;
      const s3Keys = own?.s3Secret
        ? await keysFromSettings(namespace, own.s3Secret)
        : keysFromEnvironment(env);
      return onNamedS3(host, namespace, s3Location(address.uri, s3Keys, env, own), settings);
    }
    case 'claim':
      await requireClaim(namespace.client, address.claim);
      return onClaim(host, namespace, address.claim);
    case 'folder':
      return onMountedFolder(namespace, address.path);
  }
  const { client } = namespace;
  if (await client.get('persistentvolumeclaims', STORE_CLAIM)) {
    return onClaim(host, namespace, STORE_CLAIM);
  }
  const found = await onKubeflow(host, namespace, settings);
  if (!found) {
    throw new SlipwayError(
      'no-store',
      `Namespace "${client.namespace}" has no store for runs; create a claim for one in the Slipway panel or with "jupyter slipway create-store", or name an S3 store in the settings or SLIPWAY_STORE.`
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

/** A server that is a pod itself reaches whatever a porter would. */
function isOutside({ client }: Namespace): boolean {
  return client.context.name !== IN_CLUSTER;
}

function onNamedS3(
  host: IHost,
  namespace: Namespace,
  location: IS3Location,
  settings: Settings
): IClusterStore {
  const forPods = parseEndpoint(settings.s3PodEndpoint || location.endpoint);
  if (!isOutside(namespace) || isLoopback(forPods)) {
    return onS3(location, settings);
  }
  const tunnel = new Tunnel(host, namespace, {
    location,
    endpoints: [forPods],
    evenIfRefused: Boolean(settings.s3PodEndpoint),
    explain: fault =>
      new SlipwayError(
        'unreachable',
        `The store at ${forPods} cannot be reached (${fault}); check its address and that it is running, since neither this machine nor a pod gets through.`
      )
  });
  return onTunnel(location, tunnel, settings);
}

function onTunnel(location: IS3Location, tunnel: Tunnel, settings: Settings): IClusterStore {
  const { access, ...found } = onS3({ ...location, detour: tunnel }, settings);
  return {
    ...found,
    tunnel,
    get access() {
      return { settings: { ...access.settings, ENDPOINT: tunnel.endpoint } };
    }
  };
}

export async function onKubeflow(
  host: IHost,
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
  const at = (endpoint: string): IS3Location => ({
    ...s3Keys,
    uri: found.uri,
    region: found.region,
    endpoint: parseEndpoint(endpoint)
  });
  const unreachable = (where: string) =>
    new SlipwayError(
      'no-store',
      `Kubeflow's store (${found.endpoints.join(' or ')}) cannot be reached from ${where}; create a claim for runs in the Slipway panel or with "jupyter slipway create-store", or name an S3 store in the settings.`
    );
  if (isOutside(namespace) && !(await reachesAny(found.endpoints.map(parseEndpoint)))) {
    const location = at(found.endpoints[0]);
    const tunnel = new Tunnel(host, namespace, {
      location,
      endpoints: (settings.s3PodEndpoint ? [settings.s3PodEndpoint] : found.endpoints).map(
        parseEndpoint
      ),
      evenIfRefused: true,
      isOnlyWay: true,
      // Once it has answered, it exists and is merely down.
      explain: (fault): SlipwayError =>
        tunnel.isGuess
          ? unreachable(`here or from a pod (${fault})`)
          : new SlipwayError(
              'unreachable',
              `The store at ${tunnel.endpoint} cannot be reached (${fault}); check that it is running, since neither this machine nor a pod gets through.`
            )
    });
    await tunnel.recall();
    return onTunnel(location, tunnel, settings);
  }
  const candidates = found.endpoints.map(async endpoint => {
    const candidate = onS3(at(endpoint), settings);
    await candidate.store.list(keys.probe(''));
    return candidate;
  });
  return Promise.any(candidates).catch(({ errors }: AggregateError) => {
    throw errors.find((error: SlipwayError) => error.code !== 'unreachable') ?? unreachable('here');
  });
}

function reachesAny(endpoints: string[]): Promise<boolean> {
  const tries = endpoints.map(async endpoint => {
    const fault = await faultReaching(endpoint);
    return fault === null || Promise.reject(new Error(fault));
  });
  return Promise.any(tries).catch(() => false);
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
    decodeText(Buffer.from(data[key] ?? '', 'base64')).trim()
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

async function onClaim(host: IHost, namespace: Namespace, claim: string): Promise<IClusterStore> {
  const mount = (await ownMounts(namespace)).find(own => own.claim === claim && !own.subPath);
  if (mount) {
    return claimStore(new FolderStore(mount.mountPath), claim, '');
  }
  const agent = connectingBy(new http.Agent(FORWARDING), () => porter.connect());
  const store = new PorterStore(claim, agent);
  const porter: Porter = new Porter(host, namespace, {
    uri: store.uri,
    identity: claim,
    duty: servingClaim(claim),
    claim,
    probe: () => store.exists(keys.probe('porter'))
  });
  return { ...claimStore(store, claim, ''), porter };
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
  const inClaim = path.posix.join(mount.subPath, portableRelative(mount.mountPath, folder));
  return claimStore(new FolderStore(folder), mount.claim, inClaim);
}

function claimStore(store: IStore, claim: string, folder: string): IClusterStore {
  const settings = { STORE: path.posix.join(MOUNTS.store, folder), SHARED: '1' };
  return { store, access: { claim, settings }, secretSettings: {} };
}
